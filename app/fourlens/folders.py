"""The files in folders and zips, and the labels that their folders give them."""

import os
import re
import unicodedata
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import Annotated

from pydantic import AfterValidator

from fourlens.errors import TooLarge, UnreadableFile, UnusableExamples
from fourlens.settings import settings
from fourlens.sources import FilesLike, Source, listed

_CLUTTER = re.compile(r"\.(?!\.?$).*|__MACOSX|thumbs\.db|desktop\.ini|Icon\r|@eaDir", re.IGNORECASE)
_UTF8_NAME = 0x800


def gather(files: FilesLike) -> Iterator[Source]:
    """Each file, with folders and zips opened, and without what file managers leave behind."""
    for source in listed(files):
        if isinstance(source.content, Path) and source.is_folder:
            found: Iterable[Source] = _walk(source.content)
        elif source.path.suffix.lower() == ".zip":
            found = unzipped(source)
        else:
            found = [source]
        yield from (file for file in found if not is_clutter(file.path))


def is_clutter(path: PurePosixPath) -> bool:
    return any(_CLUTTER.fullmatch(part) for part in path.parts)


def unzipped(source: Source) -> list[Source]:
    """The members of a zip, which are read from it in place: no name in it becomes a path."""
    try:
        with source.open() as stream:
            members = zipfile.ZipFile(stream).infolist()
    except (OSError, ValueError, NotImplementedError) as error:
        raise UnreadableFile(f"{source.name} is damaged. Make the zip again.", "file") from error
    check_archive(source.name, [member.file_size for member in members])
    content = source.content if source.member is None else source.read()
    return [
        Source(_member_name(member), content, number)
        for number, member in enumerate(members)
        if not member.filename.endswith(("/", "\\"))
    ]


def check_archive(name: str, sizes: list[int]) -> None:
    limits = settings()
    if len(sizes) > limits.max_archive_files or sum(sizes) > limits.max_unpacked_mb * 2**20:
        raise TooLarge(
            f"{name} unpacks to {len(sizes)} files and {sum(sizes) >> 20} MB; the limits are "
            f"{limits.max_archive_files} files and {limits.max_unpacked_mb} MB. Split it.",
            "file",
        )


def by_label(files: FilesLike) -> dict[str, list[Source]]:
    """Examples grouped by their folders. Folders that wrap all of them are not labels."""
    sources = sorted(gather(files), key=lambda source: source.name)
    filed = [source for source in sources if len(source.path.parts) > 1]
    if not filed:
        raise UnusableExamples(
            "No examples are in folders. Make a folder for each label, named after it.", "file"
        )
    depth = 0
    while len({source.path.parts[depth] for source in filed}) == 1:
        deeper = [source for source in filed if len(source.path.parts) > depth + 2]
        if not deeper:
            break
        filed, depth = deeper, depth + 1
    groups: dict[str, list[Source]] = {}
    for source in filed:
        groups.setdefault(tidy_label(source.path.parts[depth]), []).append(source)
    _refuse_empty_folders(files, groups)
    return groups


def tidy_label(label: str) -> str:
    """The same for text that looks the same: macOS stores an accent apart from its letter."""
    return " ".join(unicodedata.normalize("NFC", label).split())


def checked_label(text: str) -> str:
    if not 0 < len(label := tidy_label(text)) <= 200:
        raise ValueError("give a name of up to 200 letters")
    return label


Label = Annotated[str, AfterValidator(checked_label)]


def _refuse_empty_folders(files: FilesLike, groups: dict[str, list[Source]]) -> None:
    for root in (source.content for source in listed(files)):
        if isinstance(root, Path) and root.is_dir():
            for folder in root.iterdir():
                is_label = folder.is_dir() and not _CLUTTER.fullmatch(folder.name)
                if is_label and tidy_label(folder.name) not in groups and not any(gather(folder)):
                    raise UnusableExamples(
                        f"The folder {folder.name} has no examples. Add some, or remove it.", "file"
                    )


def _walk(root: Path) -> Iterator[Source]:
    for folder, subfolders, names in os.walk(root, followlinks=True):
        subfolders.sort()
        for name in sorted(names):
            path = Path(folder, name)
            yield Source(path.relative_to(root).as_posix(), path)


def _member_name(member: zipfile.ZipInfo) -> str:
    name = member.filename
    if member.create_system and not member.flag_bits & _UTF8_NAME:
        # macOS and Linux write UTF-8 without saying so, which zipfile takes for a DOS code page.
        name = name.encode("cp437", "replace").decode("utf-8", "replace")
    return name.replace("\\", "/")
