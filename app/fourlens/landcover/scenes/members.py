"""The rasters and metadata in a user's files, with folders, zips and tars opened."""

import re
import tarfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from fourlens.errors import UnreadableFile
from fourlens.io import folders
from fourlens.io.sources import Source
from fourlens.landcover.scenes import sidecars
from fourlens.runtime.scratch import Scratch

METADATA = re.compile(r"(MTD_MSIL\w\w\.xml|_MTL\.(txt|xml|json))$", re.IGNORECASE)

_TARS = (".tar", ".tar.gz", ".tgz")
_LONGEST_NUMBER = 12  # digits, in the part of a name that tells bands apart


@dataclass(frozen=True)
class Member:
    source: Source
    beside: Sequence[Source]
    """The files among which its sidecars are."""
    within: PurePosixPath
    """The folders and archives that it came in, under a number for the file that was given."""

    @property
    def folder(self) -> PurePosixPath:
        return self.within / self.source.path.parent

    @property
    def is_metadata(self) -> bool:
        return bool(METADATA.search(self.source.name))


@dataclass(frozen=True)
class SceneFiles(Source):
    """One scene's files among those of many, which can be passed around as one file."""

    files: tuple[Source, ...] = ()

    @property
    def stamp(self) -> tuple[int, int]:
        sizes, times = zip(*(file.stamp for file in self.files), strict=True)
        return sum(sizes), sum(times)


def is_archive(file: Source) -> bool:
    return folders.is_zip(file) or is_tar(file)


def is_tar(file: Source) -> bool:
    return file.name.lower().endswith(_TARS)


def list_members(files: Sequence[Source], scratch: Scratch) -> list[Member]:
    """Loose files in the order given, and those of a folder or archive in natural order."""
    files = [
        one for file in files for one in (file.files if isinstance(file, SceneFiles) else [file])
    ]
    found: list[Member] = []
    for number, file in enumerate(files):
        if file.is_folder or is_archive(file):
            found += _open(file, PurePosixPath(str(number), file.name), scratch)
        elif METADATA.search(file.name) or not sidecars.is_sidecar(file):
            found.append(Member(file, files, PurePosixPath()))
    return found


def select_members(sources: Sequence[Source], within: PurePosixPath) -> list[Member]:
    """The rasters and metadata among the files of one folder or archive."""
    beside = list(filter(sidecars.is_sidecar, sources))
    headers = {one.name.lower(): one for one in beside}
    found = [one for one in sources if METADATA.search(one.name) or _is_raster(one, headers)]
    return [Member(source, beside, within) for source in sorted(found, key=natural_order)]


def natural_order(source: Source) -> str:
    """B2 comes before B10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(_LONGEST_NUMBER), source.name)


def _open(file: Source, within: PurePosixPath, scratch: Scratch) -> Iterator[Member]:
    """A folder's archives are opened if it has nothing else: they may have been unpacked there."""
    if is_tar(file):
        sources = list(folders.without_clutter(_extract_tar(file, scratch)))
    else:
        sources = list(folders.gather(file))
    yield from (found := select_members(sources, within))
    if not found and file.is_folder:
        for archive in sorted(filter(is_archive, sources), key=natural_order):
            yield from _open(archive, within / archive.name, scratch)


def _is_raster(source: Source, beside: Mapping[str, Source]) -> bool:
    known = source.path.suffix.lower() in (*sidecars.PICTURE_SUFFIXES, ".img")
    own = [beside[name] for name in sidecars.list_names(source) if name in beside]
    return known or sidecars.has_envi_header(source, own)


def _extract_tar(file: Source, scratch: Scratch) -> Iterator[Source]:
    size = 0
    try:
        with file.open() as stream, tarfile.open(fileobj=stream) as archive:
            for count, member in enumerate(archive, 1):
                size += member.size
                folders.check_archive(file.name, count, size)
                if member.isfile():  # never a link
                    path = scratch.new_path()
                    archive.makefile(member, path)
                    yield Source(folders.check_depth(member.name, file.name), path)
    except (tarfile.TarError, EOFError) as error:
        raise UnreadableFile(f"{file.name} is damaged. Download it again.", "file") from error
