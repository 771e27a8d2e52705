"""Labels: tidy names, and the labels that folders give to the examples in them."""

import itertools
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PurePath, PurePosixPath
from typing import Annotated

from pydantic import AfterValidator

from fourlens.errors import UnusableExamples
from fourlens.io.folders import gather, is_clutter, is_photo_sidecar, is_zip, without_clutter
from fourlens.io.names import readable
from fourlens.io.sources import FilesLike, Source, as_sources

_PICTURE = re.compile(
    r"\.(jpe?g|jp2|png|webp|hei[cf]|avif|tiff?|gif|bmp|p[bgp]m|pdf)", re.IGNORECASE
)
_LONGEST_LABEL = 200


def group_by_label(files: FilesLike) -> dict[str, list[Source]]:
    """Examples grouped by their folders. Two folders that would give one label are refused."""
    groups: dict[str, list[Source]] = {}
    first_seen: dict[str, _Folder] = {}
    for folder, source in sorted(_examples(as_sources(files)), key=lambda pair: pair[1].name):
        label = _label_of(folder)
        if (first := first_seen.setdefault(label, folder)) != folder:
            raise UnusableExamples(
                f"The folders {first} and {folder} would both be the label {label!r}. If they are "
                "the same, put their files in one folder. If not, rename one.",
                "file",
            )
        groups.setdefault(label, []).append(source)
    if not groups:
        raise UnusableExamples(
            "There are no examples. Make a folder for each label, named after it.", "file"
        )
    return groups


@dataclass(frozen=True)
class _Folder:
    """A label's folder."""

    parent: Source | None
    """The folder or zip that holds it, or None for single files."""
    path: str

    def __str__(self) -> str:
        return f"{self.path!r} in {self.parent.name}" if self.parent else repr(self.path)


def _label_of(folder: _Folder) -> str:
    try:
        return check_label(PurePosixPath(folder.path).name)
    except ValueError as error:
        raise UnusableExamples(f"Rename the folder {folder}: {error}.", "file") from error


def _examples(given: list[Source]) -> Iterator[tuple[_Folder, Source]]:
    """Each example with its label's folder. In a zip or an upload, folders that wrap those are skipped."""
    folders = [s.content for s in given if isinstance(s.content, Path) and s.is_folder]
    for folder in _label_folders(folders):
        name = readable(folder.name)
        inside = [replace(source, name=f"{name}/{source.name}") for source in gather(folder)]
        if not inside:
            message = f"The folder {name} has no examples. Add some, or remove it."
            raise UnusableExamples(message, "file")
        parent = folder.parent.resolve()
        yield from _placed(inside, Source(str(parent), parent), depth=0)

    found: dict[Source | None, list[Source]] = {}
    for source in given:
        if not source.is_folder:
            is_archive = is_zip(source) and len(source.path.parts) == 1
            files = gather(source) if is_archive else without_clutter([source])
            found.setdefault(source if is_archive else None, []).extend(files)
    for archive, inside in found.items():
        depth = next(depth for depth in itertools.count() if not _wraps(inside, depth))
        yield from _placed(inside, archive, depth)


def _placed(
    sources: list[Source], parent: Source | None, depth: int
) -> Iterator[tuple[_Folder, Source]]:
    for source in itertools.filterfalse(is_photo_sidecar, sources):
        if len(parts := source.path.parts) > depth + 1:
            path = unicodedata.normalize("NFC", "/".join(parts[: depth + 1]))
            yield _Folder(parent, path), source
        else:
            _refuse_loose_picture(source.path)


def _refuse_loose_picture(path: PurePath) -> None:
    if _PICTURE.fullmatch(path.suffix):
        message = (
            f"{readable(str(path))} is in no label's folder. Move it into one, or leave it out."
        )
        raise UnusableExamples(message, "file")


def _label_folders(given: list[Path]) -> list[Path]:
    """The folders themselves, as with `types/*`, or else the folders in them."""
    shown = [folder for folder in given if not _is_hidden(folder)]
    if len(shown) > 1 and _are_labels(shown):
        return shown
    for folder in given:
        for picture in _pictures(folder):
            _refuse_loose_picture(PurePath(picture.name))
    return [subfolder for folder in given for subfolder in _subfolders(folder)]


def _are_labels(folders: list[Path]) -> bool:
    parents = [f for f in folders if _holds_labels(len(_subfolders(f)), bool(_pictures(f)))]
    not_labels = set(parents)
    labels = [f for f in folders if f not in not_labels and _pictures(f)]
    are_all = set(folders) == set(_subfolders(folders[0].parent))
    if not parents or (labels and are_all):  # `types/*` means what `types` does
        return True
    if are_all:
        raise UnusableExamples(
            f"The labels could be {readable(folders[0].name)} and the folders beside it, or the "
            "folders inside those. Give the one folder that holds the labels' folders. A second "
            "such folder can be added afterwards.",
            "file",
        )
    if not labels:
        return False
    raise UnusableExamples(
        f"{readable(labels[0].name)} holds examples, but {readable(parents[0].name)} holds folders. "
        "Give the one folder that holds all the labels' folders.",
        "file",
    )


def _holds_labels(subfolders: int, has_examples: bool) -> bool:
    """Beside examples, one subfolder is more of them. Several are labels, and the examples strays."""
    return subfolders > 1 if has_examples else subfolders > 0


def _is_hidden(path: Path) -> bool:
    return is_clutter(PurePosixPath(readable(path.name)))


def _entries(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not _is_hidden(path))


def _subfolders(folder: Path) -> list[Path]:
    return [path for path in _entries(folder) if path.is_dir()]


def _pictures(folder: Path) -> list[Path]:
    return [path for path in _entries(folder) if _PICTURE.fullmatch(path.suffix) and path.is_file()]


def _wraps(sources: list[Source], depth: int) -> bool:
    """Whether there is one folder at this depth, and it holds labels' folders rather than examples."""
    inside = [source.path for source in sources if len(source.path.parts) > depth + 1]
    subfolders = {path.parts[depth + 1] for path in inside if len(path.parts) > depth + 2}
    has_examples = any(
        len(path.parts) == depth + 2 and _PICTURE.fullmatch(path.suffix) for path in inside
    )
    is_one = len({path.parts[depth] for path in inside}) == 1
    return is_one and _holds_labels(len(subfolders), has_examples)


def tidy_label(label: str) -> str:
    """Proper text, the same where it looks the same: macOS stores an accent apart from its letter."""
    return unicodedata.normalize("NFC", readable(" ".join(label.split())))


def check_label(text: str) -> str:
    if not 0 < len(label := tidy_label(text)) <= _LONGEST_LABEL:
        raise ValueError(f"give a name of up to {_LONGEST_LABEL} letters")
    if label.startswith("/") or {".", ".."} & set(label.split("/")):
        raise ValueError("give a name that a URL can hold: not . or .., and with no / at its start")
    return label


Label = Annotated[str, AfterValidator(check_label)]
