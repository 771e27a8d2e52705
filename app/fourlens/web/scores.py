"""What each score is called on a page, and what it means."""

from collections.abc import Mapping
from typing import Any, NamedTuple


class Meaning(NamedTuple):
    title: str
    line: str
    form: str = "{:.1%}"


_MEANINGS = {
    "accuracy": Meaning("Right", "Of the examples that it was tested on."),
    "kappa": Meaning("Kappa", "Agreement beyond chance: 0 is a guess, and 1 is perfect.", "{:.2f}"),
    "iou": Meaning("Overlap (IoU)", "What both masks mark, out of what either marks."),
    "boundary_f": Meaning("Edges", "How much of the found and the true outline lies together."),
    "share_labelled": Meaning("Filed by itself", "Sure enough to need no review."),
    "accuracy_of_labelled": Meaning("Right of those", "Of the ones that it filed by itself."),
    "faces_found": Meaning("Faces found", "In photos that it had not learned from."),
    "pairs_matched_by_features": Meaning(
        "Pairs matched", "Two photos of one person that the built-in network takes for one."
    ),
    "pairs_matched_by_deep": Meaning(
        "Pairs matched by dlib's", "Two photos of one person that dlib's network takes for one."
    ),
}


def explained(scores: Mapping[str, Any]) -> dict[str, tuple[str, str]]:
    """The headline scores among these, as each one's value and line under its title."""
    known = ((_MEANINGS[name], value) for name, value in scores.items() if name in _MEANINGS)
    return {
        meaning.title: (meaning.form.format(value), meaning.line)
        for meaning, value in known
        if isinstance(value, int | float)
    }
