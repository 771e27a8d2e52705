"""The files in folders and zips."""

import os
import re
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from fourlens.errors import TooLarge, UnreadableFile
from fourlens.io.names import member_name
from fourlens.io.sources import FilesLike, Source, as_sources
from fourlens.io.zips import Zip
from fourlens.settings import settings

_MOST_FOLDERS_DEEP = 64  # several times what people make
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


def is_photo_sidecar(source: Source) -> bool:
    """What Lightroom, digiKam, Apple's Photos and `faces tag` write beside a photo."""
    return source.path.suffix.lower() in (".xmp", ".aae")


def is_clutter(path: PurePosixPath) -> bool:
    return any(_CLUTTER.fullmatch(part) for part in path.parts)


def list_zip(source: Source) -> list[Source]:
    """The members of a zip, which are read from it in place: no name in it becomes a path."""
    source.read(0)  # a missing file is reported as it is everywhere else
    content = source.content if source.member is None else source.read()
    archive = Zip(content)
    try:
        members = archive.members
    except (OSError, ValueError, NotImplementedError, zipfile.BadZipFile) as error:
        raise UnreadableFile(f"{source.name} is damaged. Make the zip again.", "file") from error
    check_archive(source.name, len(members), sum(member.file_size for member in members))
    return [
        Source(check_depth(member_name(member), source.name), content, number, archive=archive)
        for number, member in enumerate(members)
        if not member.filename.endswith(("/", "\\"))
    ]


def check_archive(name: str, count: int, size: int) -> None:
    limits = settings()
    if count > limits.max_archive_files or size > limits.max_unpacked_mb * 2**20:
        raise TooLarge(
            f"{name} unpacks to {count} files and {size // 2**20} MB; the limits are "
            f"{limits.max_archive_files} files and {limits.max_unpacked_mb} MB. Split it.",
            "file",
        )


def check_depth(name: str, holder: str) -> str:
    """The name of a file in an archive or an upload."""
    if name.count("/") > _MOST_FOLDERS_DEEP:
        raise TooLarge(
            f"{holder} has a file {name.count('/')} folders deep; the limit is {_MOST_FOLDERS_DEEP}. "
            "Move it up.",
            "file",
        )
    return name


def walk(root: Path, without: Path | None = None) -> Iterator[Source]:
    """Every file below `root`, but for those in the folder `without`."""
    for folder, subfolders, names in os.walk(root, followlinks=True):
        inside = (Path(folder, name) for name in sorted(subfolders))
        subfolders[:] = [one.name for one in inside if one != without and not _leads_back(one)]
        for name in sorted(names):
            path = Path(folder, name)
            yield Source(path.relative_to(root).as_posix(), path)


def _leads_back(folder: Path) -> bool:
    """A link to a folder that it is in, which would be walked again and again."""
    return folder.is_symlink() and any(map(folder.samefile, folder.absolute().parents))
