"""An operation is one thing that a pipeline does, described once for the web, the CLI and jobs."""

import inspect
import zipfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any, Generic, Literal, Protocol, TypeVar

from fourlens.core import registry
from fourlens.core.options import Options
from fourlens.core.reports import Report
from fourlens.errors import InvalidOption
from fourlens.io.sources import Source
from fourlens.io.spreadsheets import csv_bytes
from fourlens.io.video.containers import is_video
from fourlens.store.keys import Scope

Chosen = TypeVar("Chosen", bound=Options)
Answer = TypeVar("Answer", bound=Report)

MEDIA_TYPES = {
    ".csv": "text/csv",
    ".geojson": "application/geo+json",
    ".gpkg": "application/geopackage+sqlite3",
    ".jpg": "image/jpeg",
    ".json": "application/json",
    ".mp4": "video/mp4",
    ".pdf": "application/pdf",
    ".png": "image/png",
    ".qml": "application/xml",
    ".svg": "image/svg+xml",
    ".tif": "image/tiff",
    ".txt": "text/plain",
    ".zip": "application/zip",
}


class Result(Protocol):
    @property
    def report(self) -> Report: ...


@dataclass(frozen=True)
class Plain(Generic[Answer]):
    """A result that is only its report."""

    report: Answer


@dataclass(frozen=True)
class Output:
    """One form of an answer."""

    suffix: str
    help: str
    encode: Callable[[Any], bytes] | None = None
    write: Callable[[Any, Path], None] | None = None
    """In place of `encode`, for an answer that may not fit in memory."""

    def save(self, result: Result, path: Path) -> None:
        if self.encode:
            path.write_bytes(self.encode(result))
        elif self.write:
            self.write(result, path)


JSON = Output(".json", "The report.", lambda result: result.report.model_dump_json().encode())
TABLE = Output(".csv", "The report as a table.", lambda result: csv_bytes(result.report.rows()))


@dataclass(frozen=True)
class Operation:
    name: str
    """The pipeline and the verb, such as `hair/segment`."""
    function: Callable[[Any, Any], Result]
    options: type[Options]
    report: type[Report]
    takes: Literal["file", "files", "folder"]
    """One file at a time; several that belong together; or a folder, zip or list of examples."""
    file_help: str
    more_outputs: Mapping[str, Output] = field(default_factory=dict)
    _: KW_ONLY
    scope: Scope
    """The weakest key that may call it."""
    always_job: bool
    """Whether the server runs it as a job even when a request does not ask for one."""
    teaches: bool = False
    """It saves what it learns under the option `name`, and writes no other output."""
    awaiting_review: Callable[[Any], list[int]] | None = None
    """Which items of its report wait for a person. Its job then keeps what their review needs."""
    kept_for_review: Callable[[Any], bytes] | None = None
    """What else of its result that review needs."""
    needs_files: bool = True
    """False where its options alone can give it something to do."""
    watch: Callable[[Path, Any, Path], Iterable[Report]] | None = None
    """Keeps working on what arrives in a folder, with its options, and writes to another."""
    write_folder: Callable[[Any, Path], None] | None = None
    """For an answer that is itself a folder of files."""
    for_videos: "Operation | None" = None
    """The operation that takes over when it is given videos."""
    find_batch: Callable[[Sequence[Source], Any], list[Source]] | None = None
    """Where it takes files that belong together: each such set among many, or else none."""

    @property
    def outputs(self) -> dict[str, Output]:
        return {"json": JSON, **self.more_outputs}

    @property
    def help(self) -> str:
        return inspect.getdoc(self.function) or ""

    @property
    def pipeline(self) -> str:
        return self.name.partition("/")[0]

    @property
    def verb(self) -> str:
        return self.name.partition("/")[2]

    def pinned(self, options: Chosen) -> Chosen:
        """The options with today's version of their model, so that long work uses one throughout."""
        if reference := getattr(options, "model", None):
            pinned = registry.load(self.pipeline).records.pin(reference)
            return options.model_copy(update={"model": pinned})
        return options

    def suited_to(self, files: Sequence[Source], options: Options) -> tuple["Operation", Options]:
        """The operation that these files call for, with the same choices as its own options."""
        other = self.for_videos
        if not (other and files and all(map(is_video, files))):
            return self, options
        changed = options.model_dump(exclude_defaults=True)
        for name in changed:
            if name not in other.options.model_fields:
                raise InvalidOption(f"`{name}` is for photos. Leave it out for a video.", name)
        return other, other.options.parse(changed)

    def check(self, files: Sequence[Source]) -> None:
        if not files and self.needs_files:
            raise InvalidOption(f"`file` is missing. {self.file_help}", "file")
        if self.takes == "file" and len(files) > 1:
            raise InvalidOption(
                f"`file` takes one file, not {len(files)}. Send each alone.", "file"
            )

    def run(self, files: Sequence[Source], options: Options) -> Result:
        self.check(files)
        return self.function(files[0] if self.takes == "file" else files, options)

    def chosen(self, names: Sequence[str]) -> dict[str, Output]:
        """The outputs with these names, which may be joined by commas.

        The report comes last: a map is counted while it is written.
        """
        wanted = [name.strip() for group in names for name in group.split(",") if name.strip()]
        for name in wanted:
            if name not in self.outputs:
                choices = ", ".join(self.outputs)
                raise InvalidOption(f"`output` cannot be {name!r}: use {choices}.", "output")
        return {name: self.outputs[name] for name in sorted(wanted or ["json"], key="json".__eq__)}


def write_answer(result: Result, outputs: Mapping[str, Output], folder: Path) -> Path:
    """The one output as a file in `folder`, or a zip of several."""
    paths = [folder / f"{name}{output.suffix}" for name, output in outputs.items()]
    for output, path in zip(outputs.values(), paths, strict=True):
        output.save(result, path)
    return paths[0] if len(paths) == 1 else write_zip(paths, folder)


def write_zip(paths: Sequence[Path], folder: Path) -> Path:
    with zipfile.ZipFile(folder / "outputs.zip", "w") as archive:
        for path in paths:
            archive.write(path, path.name)
    return folder / "outputs.zip"
