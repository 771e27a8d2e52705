"""Which label files teach which of several scenes."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from fourlens.errors import Mismatch
from fourlens.io import folders
from fourlens.io.sources import Source
from fourlens.landcover.labels.marks import Mark, read_marks
from fourlens.landcover.legend import Legend
from fourlens.landcover.options import LabelOptions
from fourlens.landcover.scenes.scene import Scene


def read_marks_of_scenes(
    files: Sequence[Source],
    scenes: Sequence[Scene],
    options: LabelOptions,
    known: Legend | None,
    one_class_will_do: bool,
) -> tuple[list[list[Mark]], list[str]]:
    """Each scene's marks, and the notes on them.

    A file that is named after a scene, or lies in a folder that is, teaches that scene alone. Any
    other teaches every scene that it lies on, and is refused only if there is none.
    """
    if len(scenes) == 1:
        marks, notes = read_marks(files, scenes[0], options, known, one_class_will_do)
        return [marks], notes
    sources = list(folders.gather(files))
    names = [PurePosixPath(scene.name).stem.casefold() for scene in scenes]
    owners = {source: _names_in(source) & set(names) for source in sources}
    by_scene, notes = [], []
    misses: dict[Source, list[Mismatch]] = {source: [] for source in sources}
    for name, scene in zip(names, scenes, strict=True):
        own = [source for source in sources if name in owners[source] or not owners[source]]
        marks = []
        if own:
            marks, found = read_marks(own, scene, options, known, one_class_will_do, misses)
            notes += found
        by_scene.append(marks)
    for source, errors in misses.items():
        if errors and (owners[source] or len(errors) == len(scenes)):
            raise errors[0]
    return by_scene, list(dict.fromkeys(notes))


def _names_in(source: Source) -> set[str]:
    return {part.casefold() for part in (*source.path.parent.parts, source.path.stem)}
