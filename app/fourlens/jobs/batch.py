"""One operation over many files, with a record that lets an interrupted run go on."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any, TypeAlias

from fourlens.core import registry
from fourlens.core.operation import Operation
from fourlens.core.options import Options
from fourlens.errors import FourlensError
from fourlens.io import spreadsheets
from fourlens.io.names import TakenNames, readable, safe_file_name
from fourlens.io.sources import Source
from fourlens.management import lifecycle
from fourlens.runtime import progress
from fourlens.runtime.scratch import atomic_write
from fourlens.runtime.threads import spread

Row: TypeAlias = dict[str, Any]

_LINE_START = '{"file": '
_KEY_DIGITS = 16  # of a hash that is compared only with the same file's earlier one


@dataclass(frozen=True)
class Step:
    """What is done to each file. It travels to other processes, so it names its operation."""

    operation: str
    options: Options
    outputs: Sequence[str] = ()
    folder: Path = Path()

    def __call__(self, task: tuple[Source, str]) -> Row:
        source, stem = task
        operation = registry.operation(self.operation)
        row: Row = {"file": place_of(source)}
        try:
            result = operation.run([source], self.options)
            written = {}
            for name in self.outputs:
                output = operation.outputs[name]
                written[name] = f"{stem}.{name}{output.suffix}"
                (self.folder / written[name]).parent.mkdir(parents=True, exist_ok=True)
                output.save(result, self.folder / written[name])
            row |= result.report.model_dump(mode="json")
            if written:
                row["outputs"] = written
        except FourlensError as error:
            row["error"] = str(error)
        return row


def place_of(source: Source) -> str:
    """Tells a file from others of the same name."""
    if isinstance(source.content, bytes):
        return source.name
    whole = str(source.content.absolute())
    return whole if source.member is None else f"{whole}/{source.name}"


def inputs(files: Sequence[Source], record: Path, table: Path) -> list[Source]:
    """The files to work on, without what an earlier run wrote among them."""
    folder = record.parent.absolute()
    own = {str(folder / path) for row in read(record) for path in row.get("outputs", {}).values()}
    own |= {str(folder / record.name), str(folder / table.name)}
    return [source for source in files if place_of(source) not in own]


def errors_in(row: Row) -> list[str]:
    """Why the file failed, or why some of its parts did."""
    parts = (part for value in row.values() if isinstance(value, list) for part in value)
    return [part["error"] for part in (row, *parts) if isinstance(part, dict) and part.get("error")]


def run(step: Step, sources: Sequence[Source], record: Path) -> Iterator[Row]:
    """Add a line to `record` for each file that it lacks, or has from other settings or content."""
    keys = _keys(step, sources)
    finished: set[str] = set()
    stems: dict[str, str] = {}
    for row in read(record):
        if not row.get("key", "").startswith(step.operation):
            raise FourlensError(f"{record} is from another kind of batch. Use another `out`.")
        if "error" not in row and row.get("key") == keys.get(row["file"], ""):
            finished.add(row["file"])
        for name, path in row.get("outputs", {}).items():
            stems[row["file"]] = path.rpartition(f".{name}.")[0]
    waiting = {place_of(source): source for source in sources if place_of(source) not in finished}
    _rewrite(record, without=waiting)

    rows = spread(step, _with_stems(waiting, stems))
    with record.open("a", encoding="utf-8") as file:
        for row in progress.track(rows, "Files", len(keys), len(keys) - len(waiting)):
            print(json.dumps({**row, "key": keys[row["file"]]}), file=file, flush=True)
            yield row


def read(record: Path) -> Iterator[Row]:
    if not record.exists():
        return
    with record.open(encoding="utf-8") as file:
        for number, line in enumerate(file, 1):
            if not (line.startswith(_LINE_START) or _LINE_START.startswith(line)):
                message = f"Line {number} of {record} is not from a batch. Use another `out`."
                raise FourlensError(message)
            if line.endswith("\n"):  # else the run was cut off in the middle of this line
                yield json.loads(line)


def write_csv(operation: Operation, record: Path, path: Path) -> None:
    def rows() -> Iterator[Row]:
        for row in read(record):
            parts = [{"error": row["error"]}] if "error" in row else operation.report(**row).rows()
            yield from ({"file": readable(row["file"]), **part} for part in parts or [{}])

    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        spreadsheets.write_csv(file, dict.fromkeys(key for row in rows() for key in row), rows())


def _keys(step: Step, sources: Sequence[Source]) -> dict[str, str]:
    """For each file's place, a text that changes with its content, the options or the model."""
    pipeline = step.operation.partition("/")[0]
    reference = getattr(step.options, "model", None)
    revision = lifecycle.revision(pipeline, reference) if reference else None
    settings = repr((step.options, step.outputs, revision))
    keys = {}
    for source in sources:
        digest = hashlib.sha256(f"{settings}{_stamp(source)}".encode()).hexdigest()
        keys[place_of(source)] = f"{step.operation} {digest[:_KEY_DIGITS]}"
    return keys


def _stamp(source: Source) -> object:
    try:
        return source.stamp
    except OSError:
        return None  # reading the file will say why


def _rewrite(record: Path, without: Mapping[str, object]) -> None:
    with atomic_write(record) as draft, draft.open("w", encoding="utf-8") as file:
        for row in read(record):
            if row["file"] not in without:
                print(json.dumps(row), file=file)


def _with_stems(
    waiting: Mapping[str, Source], earlier: dict[str, str]
) -> Iterator[tuple[Source, str]]:
    """Each file with the start of its outputs' names, which no other file's share."""
    taken = TakenNames(earlier.values())
    for place, source in waiting.items():
        stem = PurePosixPath(*map(safe_file_name, (*source.path.parent.parts, source.path.stem)))
        yield source, earlier.get(place) or taken.claim(str(stem))
