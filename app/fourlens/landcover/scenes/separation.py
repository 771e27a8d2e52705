"""Files of many scenes, such as a folder of dates, sorted into one set for each."""

import itertools
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath

from fourlens.errors import FourlensError
from fourlens.io import folders
from fourlens.io.sources import Source
from fourlens.landcover.scenes import band_names, products, quality, rasters
from fourlens.landcover.scenes.loose_bands import PICTURE
from fourlens.landcover.scenes.members import (
    METADATA,
    Member,
    SceneFiles,
    is_archive,
    is_tar,
    natural_order,
    select_members,
)
from fourlens.runtime.scratch import Scratch


def separate_scenes(files: Sequence[Source]) -> list[Source]:
    """A scene is an archive, a download, a file of several bands, or files of one band each.

    Those belong together if their names differ only in the band, or if they share a subfolder.
    """
    containers = [file for file in files if file.is_folder or is_archive(file)]
    if len(files) == 1 and containers and not is_tar(files[0]):
        scenes = _separate(list(folders.gather(files)), files[0].name)
    else:
        scenes = _separate(list(_with_folders([f for f in files if f not in containers])), "")
        for container in containers:
            if is_archive(container):
                scenes.append(container)
            else:
                found = folders.gather(container)
                scenes += _separate([_inside(container.name, one) for one in found], "")
    return scenes


def _inside(folder: str, source: Source) -> Source:
    return replace(source, name=f"{folder}/{source.name}") if folder else source


def _with_folders(files: Sequence[Source]) -> Iterator[Source]:
    """Files of one name are told apart by the folders that they were taken from."""
    paths = [file.content for file in files if isinstance(file.content, Path)]
    if len({file.name for file in files}) == len(files) or len(paths) < len(files):
        yield from files
        return
    common = os.path.commonpath([path.absolute().parent for path in paths])
    for file, path in zip(files, paths, strict=True):
        yield replace(file, name=path.absolute().relative_to(common).as_posix())


def _separate(sources: Sequence[Source], title: str) -> list[Source]:
    """`title` is that of the folder or zip that holds them all, which may be a download's."""
    members = select_members(sources, PurePosixPath(title))
    downloads = products.find_downloads(members, alone_takes_all=False)
    taken = {id(member) for download in downloads for member in download.members}
    groups = [(download.title, download.members) for download in downloads]
    groups += _group_loose([member for member in members if id(member) not in taken])
    scenes: list[Source] = []
    for name, own in groups:
        first, files = own[0].source, [member.source for member in own]
        stems = tuple(str(file.path.with_suffix("")).lower() for file in files)
        files += [
            sidecar
            for sidecar in own[0].beside
            if sidecar.name.lower().startswith(stems) and not METADATA.search(sidecar.name)
        ]
        held = tuple(_inside(title if taken else "", file) for file in files)
        name = str(PurePosixPath(name.removesuffix(".SAFE") + first.path.suffix))
        scenes.append(SceneFiles(name, first.content, first.member, held))
    return [*scenes, *sorted(filter(is_archive, sources), key=natural_order)]


def _group_loose(members: Sequence[Member]) -> list[tuple[str, list[Member]]]:
    """Each scene's name and files."""
    kinds = quality.identify_kinds([member.source.path.stem for member in members])
    raw = tuple(_without_band(m) for m in members if band_names.RAW.search(m.source.path.stem))
    groups: dict[str, list[Member]] = {}
    extras = []
    for member, kind in zip(members, kinds, strict=True):
        path, is_band = member.source.path, _has_one_band(member)
        whole = str(path.with_suffix(""))
        has_name = band_names.ANYWHERE.search(path.stem)
        if band_names.RAW.search(path.stem) or (is_band and has_name and not kind):
            groups.setdefault(_without_band(member), []).append(member)
        elif (is_band and kind) or PICTURE.search(path.stem) or whole.startswith(raw):
            extras.append(member)
        else:
            is_in_subfolder = is_band and path.parent.name
            groups.setdefault(str(path.parent) if is_in_subfolder else whole, []).append(member)
    for extra in extras:
        near = [own for own in groups.values() if own[0].folder == extra.folder]
        if not near:
            groups[str(extra.source.path.with_suffix(""))] = [extra]
            continue
        likeness = [_count_shared_letters(own[0].source.name, extra.source.name) for own in near]
        nearest = near[likeness.index(max(likeness))]
        # A picture beside a stack would be taken for more bands.
        if _has_one_band(extra) or band_names.name_in(nearest[0].source.path.stem):
            nearest.append(extra)
    return list(groups.items())


def _count_shared_letters(one: str, other: str) -> int:
    """At their start."""
    pairs = zip(one, other, strict=False)
    return len(list(itertools.takewhile(lambda pair: pair[0] == pair[1], pairs)))


def _without_band(member: Member) -> str:
    path = member.source.path
    stem = band_names.RESOLUTION.sub("", band_names.RAW.sub("", path.stem))
    if found := list(band_names.ANYWHERE.finditer(stem)):
        stem = stem[: max(found[-1].start() - 1, 0)] + stem[found[-1].end() :]
    return str(path.parent / stem.strip("_-. ")) if stem or path.parent.name else "scene"


def _has_one_band(member: Member) -> bool:
    with suppress(FourlensError):  # its own turn will say what is wrong with it
        return len(rasters.read_bands(member.source, Scratch(), beside=member.beside)) == 1
    return False
