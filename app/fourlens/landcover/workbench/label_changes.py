"""Changing a kept scene's labels. Tabs send only changes, so that none overwrites another's."""

from collections import Counter

from fourlens.errors import InvalidOption, TooLarge
from fourlens.landcover.legend import MAX_CLASSES, Legend
from fourlens.landcover.model import MOST_TOTAL
from fourlens.landcover.reports import KeptLabels, LabelChange, Labels, Shape


def apply_change(labels: KeptLabels, change: LabelChange) -> KeptLabels:
    for old, new in change.rename.items():
        labels = _rename(labels, old, new)
    labels = _remove(labels, change.remove)
    new_shapes = find_new_shapes(labels, change.add.shapes)
    added = [*change.add.classes, *(shape.label for shape in new_shapes)]
    names = dict.fromkeys([*labels.classes, *added])
    return _assemble(
        [*(name for name in change.order if name in names), *names],
        [*labels.shapes, *new_shapes],
        colours_of(labels) | change.colours,
        labels.priors if change.priors is None else change.priors,
    )


def complete(labels: KeptLabels) -> KeptLabels:
    """With each class listed once, and with its colour."""
    return _assemble(labels.classes, labels.shapes, colours_of(labels), labels.priors)


def colours_of(labels: KeptLabels) -> dict[str, str]:
    return dict(zip(labels.classes, labels.colours, strict=False))


def find_new_shapes(labels: Labels, shapes: list[Shape]) -> list[Shape]:
    known = set(map(_identity, labels.shapes))
    return [shape for shape in shapes if _identity(shape) not in known]


def _assemble(
    classes: list[str], shapes: list[Shape], colours: dict[str, str], priors: dict[str, float]
) -> KeptLabels:
    names = dict.fromkeys([*classes, *(shape.label for shape in shapes)])
    if len(names) > MAX_CLASSES:
        raise TooLarge(f"That would make {len(names)} classes. A scene may have {MAX_CLASSES}.")
    priors = {name: share for name, share in priors.items() if name in names}
    if (total := sum(priors.values())) > MOST_TOTAL:
        raise InvalidOption(f"The priors add up to {total:g}. Make that 1 or less.", "priors")
    legend = Legend.of(names, [colours.get(name) for name in names])
    return KeptLabels(classes=legend.names, shapes=shapes, colours=legend.colours(), priors=priors)


def _rename(labels: KeptLabels, old: str, new: str) -> KeptLabels:
    """In a merge, the class that stays keeps its place and colour, and gets both priors or none."""
    if old == new or old not in labels.classes:
        return labels
    colours, priors = colours_of(labels), dict(labels.priors)
    is_merge = new in labels.classes
    classes = [new if name == old else name for name in labels.classes]
    if is_merge:
        classes = [name for name in labels.classes if name != old]
    shares = [priors.pop(name, None) for name in ([old, new] if is_merge else [old])]
    if None not in shares:
        priors[new] = min(sum(filter(None, shares)), 1)
    shapes = [
        shape.model_copy(update={"label": new}) if shape.label == old else shape
        for shape in labels.shapes
    ]
    return _assemble(classes, shapes, {new: colours[old]} | colours, priors)


def _remove(labels: KeptLabels, unwanted: Labels) -> KeptLabels:
    """What somebody else has removed already is no error."""
    to_remove, shapes = Counter(map(_identity, unwanted.shapes)), []
    for shape in labels.shapes:
        if to_remove[identity := _identity(shape)]:
            to_remove[identity] -= 1
        else:
            shapes.append(shape)
    gone = set(unwanted.classes) - {shape.label for shape in shapes}
    classes = [name for name in labels.classes if name not in gone]
    return _assemble(classes, shapes, colours_of(labels), labels.priors)


def _identity(shape: Shape) -> str:
    return shape.model_dump_json()
