"""Which name each photo gets when it is enrolled again, and what that changed."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from fourlens.errors import Conflict
from fourlens.store.examples import Example


def follow_renames(photos: Sequence[Example], enrolled: Mapping[str, Example]) -> list[Example]:
    """Photos that are enrolled keep their names. New ones in a renamed person's folder join them.

    A folder is that person's if it holds one of their photos and they had its name, or if most of
    it is theirs. One photo that was misfiled proves nothing.
    """
    in_use = {photo.label for photo in enrolled.values()}
    sizes = Counter(photo.label for photo in photos)
    known = [(p.label, enrolled[p.digest]) for p in photos if p.digest in enrolled]
    shared = Counter((folder, photo.label) for folder, photo in known)
    now = {
        folder: photo.label
        for folder, photo in known
        if folder not in in_use
        and (folder in photo.former_labels or shared[folder, photo.label] > sizes[folder] / 2)
    }
    return [
        replace(
            p, label=enrolled[p.digest].label if p.digest in enrolled else now.get(p.label, p.label)
        )
        for p in photos
    ]


def refuse_moves(photos: Sequence[Example], enrolled: Mapping[str, Example]) -> None:
    """Says whom they would be taken from, in words that a page can ask with."""
    known = [(photo.label, enrolled[photo.digest]) for photo in photos if photo.digest in enrolled]
    losses = Counter(photo.label for label, photo in known if photo.label != label)
    sizes = Counter(photo.label for photo in enrolled.values())
    lines = [
        f"This would take every enrolled photo from {owner}, whose name then goes."
        if count == sizes[owner]
        else f"This would take {count} of their {sizes[owner]} enrolled photos from {owner}."
        for owner, count in losses.items()
    ]
    if lines:
        raise Conflict(" ".join(lines), "move")


def add_former_labels(new: Sequence[Example], enrolled: Mapping[str, Example]) -> list[Example]:
    in_use = {photo.label for photo in {**enrolled, **{p.digest: p for p in new}}.values()}
    return [
        replace(p, former_labels=former_labels(enrolled[p.digest], in_use))
        if p.digest in enrolled
        else p
        for p in new
    ]


def former_labels(photo: Example, in_use: set[str]) -> tuple[str, ...]:
    """Finished jobs still show a name that nobody has now, and must lose it with its person."""
    if photo.label in in_use or photo.label in photo.former_labels:
        return photo.former_labels
    return (*photo.former_labels, photo.label)


def describe_changes(
    enrolled: Mapping[str, Example],
    given: Sequence[Example],
    stored: Sequence[Example],
    erased: Sequence[Example],
) -> list[str]:
    counts = Counter(f"Erased from {photo.label}" for photo in erased)
    for asked, photo in zip(given, stored, strict=True):
        before = enrolled[photo.digest].label if photo.digest in enrolled else None
        if before is None:
            counts[f"Added to {photo.label}"] += 1
        elif before != photo.label:
            counts[f"Moved from {before} to {photo.label}"] += 1
        elif before != asked.label:
            counts[f"Left with {before}, though in the folder {asked.label}"] += 1
    return [f"{what}: {count}." for what, count in counts.items()]
