"""Runs an operation for the command line: once, or over many files, and writes what it gives."""

import json
import signal
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext, suppress
from itertools import filterfalse
from pathlib import Path

import click

from fourlens.core.operation import Operation, Output
from fourlens.core.options import Options
from fourlens.core.reports import Saved
from fourlens.errors import InvalidOption
from fourlens.io.folders import gather, is_photo_sidecar, is_zip
from fourlens.io.sources import Source
from fourlens.jobs import batch
from fourlens.runtime import decoders
from fourlens.runtime.scratch import atomic_write
from fourlens.runtime.threads import spread

_OTHER_SPELLINGS = {".tiff": ".tif", ".jpeg": ".jpg"}
_SHOWN = (".png", ".mp4")


def execute(
    operation: Operation,
    sources: list[Source],
    options: Options,
    out: Path | None,
    names: Sequence[str],
) -> None:
    """`out` and `names` are what `--out` and `--output` say."""
    find_batch = operation.find_batch if _is_folder(out) or _is_table(out) else None
    if out and find_batch and (sets := find_batch(sources, options)):
        names = names or list(operation.more_outputs)[:1]
        _run_batch(operation, sets, options, out, names)
    elif not _is_batch(operation, sources, out):
        with decoders.in_this_process() if _is_one_file(sources) else nullcontext():
            _run_once(operation, sources, options, out, names)
    elif out is None:
        _check_printable(operation, names)
        step = batch.Step(operation.name, options)
        rows = spread(step, ((source, "") for source in _each_file(sources)))
        _report_errors(_print_rows(rows))
    else:
        _run_batch(operation, list(_each_file(sources)), options, out, names)


def keep_watching(operation: Operation, folder: Path, options: Options, out: Path) -> None:
    """Print a line of JSON for each thing that is done, until Ctrl-C or SIGTERM."""
    assert operation.watch
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        for report in operation.watch(folder, options, out):
            click.echo(report.model_dump_json())


def _each_file(sources: list[Source]) -> Iterator[Source]:
    return filterfalse(is_photo_sidecar, gather(sources))


def _is_batch(operation: Operation, sources: list[Source], out: Path | None) -> bool:
    if operation.takes != "file":
        return False
    return not _is_one_file(sources) or _is_table(out) or _is_folder(out)


def _is_one_file(sources: list[Source]) -> bool:
    return len(sources) == 1 and not sources[0].is_folder and not is_zip(sources[0])


def _is_table(out: Path | None) -> bool:
    return out is not None and out.suffix.lower() in (".jsonl", ".csv")


def _is_folder(out: Path | None) -> bool:
    return out is not None and (out.is_dir() or not out.suffix)


def _run_once(
    operation: Operation,
    sources: list[Source],
    options: Options,
    out: Path | None,
    names: Sequence[str],
) -> None:
    write_folder = operation.write_folder if _is_folder(out) and not names else None
    targets = {} if write_folder else _targets(operation, out, names)
    _check_not_inputs(targets, [*sources, *options.files()])
    result = operation.run(sources, options)
    for target, output in targets.items():
        with atomic_write(target) as draft:
            output.save(result, draft)
    if write_folder and out:
        write_folder(result, out)
    elif not any(target.suffix.lower() in (".json", ".csv") for target in targets):
        click.echo(result.report.model_dump_json(indent=1))
    if isinstance(saved := result.report, Saved):
        for reason in saved.data.get("skipped", ()):
            click.echo(f"Skipped: {reason}", err=True)
        for note in saved.data.get("notes", ()):
            click.echo(note, err=True)
        click.echo(f"Saved {saved.name}@{saved.version}", err=True)
    _report_errors(batch.errors_in(result.report.model_dump()))


def _targets(operation: Operation, out: Path | None, names: Sequence[str]) -> dict[Path, Output]:
    if out is None:
        _check_printable(operation, names)
        return {}
    if _is_folder(out):
        first_output = list(operation.more_outputs)[:1]
        chosen = operation.chosen([*(names or first_output), "json"])
        return {out / f"{name}{output.suffix}": output for name, output in chosen.items()}
    suffix = _OTHER_SPELLINGS.get(out.suffix.lower(), out.suffix.lower())
    candidates = operation.chosen(names) if names else operation.outputs
    fitting = [output for output in candidates.values() if output.suffix == suffix]
    if not fitting or (names and len(candidates) > 1):
        endings = ", ".join(dict.fromkeys(output.suffix for output in candidates.values()))
        raise InvalidOption(
            f"`--out` must be a folder, or for one output a file ending in {endings}."
        )
    return {out: fitting[0]}


def _check_printable(operation: Operation, names: Sequence[str]) -> None:
    if set(operation.chosen(names)) != {"json"}:
        raise InvalidOption("Say with `--out` where to write that `--output`.")


def _check_not_inputs(targets: Iterable[Path], inputs: Sequence[Source]) -> None:
    paths = [source.content for source in inputs if isinstance(source.content, Path)]
    for target in targets:
        if any(path.resolve() == target.resolve() for path in paths):
            raise InvalidOption(f"{target} is one of the inputs. Give `--out` another name.")


def _run_batch(
    operation: Operation,
    sources: list[Source],
    options: Options,
    out: Path,
    names: Sequence[str],
) -> None:
    if not (_is_folder(out) or _is_table(out)):
        raise InvalidOption("For many files, `--out` must be a folder, or end in .jsonl or .csv.")
    named = out / "results.csv" if _is_folder(out) else out
    record, table = _with_ending(named, ".jsonl"), _with_ending(named, ".csv")
    if _is_folder(out) and not names:  # a folder gets each file's first picture or video
        names = [name for name, form in operation.more_outputs.items() if form.suffix in _SHOWN][:1]
    outputs = [name for name in operation.chosen(names) if name != "json"]
    step = batch.Step(operation.name, options, outputs, record.parent.absolute())
    rows = batch.run(step, batch.inputs(sources, record, table), record)
    errors = [error for row in rows for error in batch.errors_in(row)]
    if out != record:
        batch.write_csv(operation, record, table)
    _report_errors(errors)


def _with_ending(path: Path, ending: str) -> Path:
    """A path that has the ending already keeps its letter case."""
    return path if path.suffix.lower() == ending else path.with_suffix(ending)


def _print_rows(rows: Iterable[batch.Row]) -> Iterator[str]:
    """Print each row as it comes, and yield its errors."""
    for row in rows:
        click.echo(json.dumps(row))
        yield from batch.errors_in(row)


def _report_errors(errors: Iterable[str]) -> None:
    """Print them, and fail if there are any."""
    failures = 0
    for error in errors:
        click.echo(error, err=True)
        failures += 1
    if failures:
        raise click.ClickException(f"{failures} could not be done. The rest were.")
