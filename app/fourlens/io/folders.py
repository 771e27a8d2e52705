"""The files in folders and zips."""

import os
import re
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from fourlens.errors import TooLarge, UnreadableFile
from fourlens.io.names import member_name
from fourlens.io.sources import FilesLike, Source, as_sources
from fourlens.settings import settings

_CLUTTER = re.compile(
    r"\.(?!\.?$).*|__MACOSX|thumbs\.db|desktop\.ini|Icon\[U\+000D\]|@eaDir", re.IGNORECASE
)


def gather(files: FilesLike) -> Iterator[Source]:
    """Each file, with folders and zips opened, and without what file managers leave behind."""
    sources = as_sources(files)
    for source in sources:
        found: Iterable[Source] = [source]
        if isinstance(source.content, Path) and source.is_folder:
            found = walk(source.content)
        elif is_zip(source):
            try:
                found = list_zip(source)
            except UnreadableFile:
                # Among others it is one more bad file, for its reader to report.
                if len(sources) == 1:
                    raise
        yield from without_clutter(found)


def without_clutter(files: Iterable[Source]) -> Iterator[Source]:
    return (file for file in files if not is_clutter(file.path))


def is_zip(source: Source) -> bool:
    return source.path.suffix.lower() == ".zip"


def is_clutter(path: PurePosixPath) -> bool:
    return any(_CLUTTER.fullmatch(part) for part in path.parts)


def list_zip(source: Source) -> list[Source]:
    """The members of a zip, which are read from it in place: no name in it becomes a path."""
    try:
        with source.open() as stream:
            members = zipfile.ZipFile(stream).infolist()
    except (OSError, ValueError, NotImplementedError) as error:
        raise UnreadableFile(f"{source.name} is damaged. Make the zip again.", "file") from error
    check_archive(source.name, [member.file_size for member in members])
    content = source.content if source.member is None else source.read()
    return [
        Source(member_name(member), content, number)
        for number, member in enumerate(members)
        if not member.filename.endswith(("/", "\\"))
    ]


def check_archive(name: str, sizes: list[int]) -> None:
    limits = settings()
    if len(sizes) > limits.max_archive_files or sum(sizes) > limits.max_unpacked_mb * 2**20:
        raise TooLarge(
            f"{name} unpacks to {len(sizes)} files and {sum(sizes) // 2**20} MB; the limits are "
            f"{limits.max_archive_files} files and {limits.max_unpacked_mb} MB. Split it.",
            "file",
        )


def walk(root: Path, without: Path | None = None) -> Iterator[Source]:
    """Every file below `root`, but for those in the folder `without`."""
    for folder, subfolders, names in os.walk(root, followlinks=True):
        subfolders[:] = sorted(name for name in subfolders if Path(folder, name) != without)
        for name in sorted(names):
            path = Path(folder, name)
            yield Source(path.relative_to(root).as_posix(), path)
