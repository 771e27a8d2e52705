"""A command for each of a pipeline's operations, with flags read from its options."""

import glob
import importlib.util
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from fourlens.cli.execution import execute, keep_watching
from fourlens.core import registry
from fourlens.core.fields import Field, fields
from fourlens.core.operation import Operation
from fourlens.errors import InvalidOption
from fourlens.io.sources import Source
from fourlens.jobs import cluster
from fourlens.runtime import progress


class Verbs(click.Group):
    """A pipeline's commands. Only the one that is run has its options read."""

    def __init__(self, pipeline: str) -> None:
        has_own = importlib.util.find_spec(module := f"fourlens.cli.{pipeline}")
        commands = importlib.import_module(module).COMMANDS if has_own else []
        super().__init__(pipeline, commands, help=registry.PIPELINES[pipeline].summary)
        self._operations = {one.verb: one for one in registry.load(pipeline).operations}

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted([*self._operations, *self.commands])

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        operation = self._operations.get(cmd_name)
        return _command(operation) if operation else self.commands.get(cmd_name)


def _command(operation: Operation) -> click.Command:
    def run(
        files: tuple[str, ...],
        out: Path | None = None,
        output: Sequence[str] = (),
        scheduler: str | None = None,
        watch: bool = False,
        **flags: Any,
    ) -> None:
        given = {name: value for name, value in flags.items() if value not in (None, ())}
        paths = [Path(path) for pattern in files for path in _expand(pattern)]
        if watch:
            if len(paths) > 1 or out is None or output or scheduler:
                raise InvalidOption(
                    "`--watch` takes one folder and `--out`, and no `--output` or `--scheduler`."
                )
            return keep_watching(operation, paths[0], operation.options.parse(given), out)
        options = operation.pinned(operation.options.parse(given))
        sources = [Source.of(path.absolute()) for path in paths]
        suited, options = operation.suited_to(sources, options)
        with progress.watched_by(progress.bars), cluster.using(scheduler, suited, options):
            return execute(suited, sources, options, out, output)

    taken = "DIR" if operation.takes == "folder" else "FILE"
    files = click.Argument(
        ["files"], required=operation.needs_files, nargs=-1, metavar=f"{taken}..."
    )
    parameters = [files, *map(_flag, fields(operation.options).values())]
    if not operation.teaches:
        parameters += _answer_flags(operation)
    if operation.watch:
        goes_on = "Keep running, and take each new file in the folder once it is whole."
        parameters.append(click.Option(["--watch"], is_flag=True, help=goes_on))
    text = f"{operation.help}\n\n{taken}: {operation.file_help}"
    return click.Command(operation.verb, callback=run, params=parameters, help=text)


def _answer_flags(operation: Operation) -> list[click.Option]:
    forms = " ".join(f"{name}: {form.help}" for name, form in operation.outputs.items())
    where = "A file or folder to write to. Without it, the report is printed."
    share = "Share the work among Dask's workers, which must see the same paths: tcp://HOST:8786."
    return [
        click.Option(["--out"], type=click.Path(path_type=Path), help=where),
        click.Option(["--output"], multiple=True, metavar="FORM", help=forms),
        click.Option(["--scheduler"], metavar="ADDRESS", help=share),
    ]


def _flag(field: Field) -> click.Option:
    """Values stay text, for the options to check: messages are then the same as over REST."""
    name = field.name.replace("_", "-")
    if field.kind == "boolean":
        shown = name if field.default else f"no-{name}"
        return click.Option(
            [f"--{name}/--no-{name}"], default=None, help=f"{field.help} [default: {shown}]"
        )
    default = f" [default: {field.shown_default}]" if field.shown_default else ""
    kind = "TEXT" if field.kind == "string" else field.kind.upper()
    return click.Option(
        [f"--{name}"],
        multiple=field.many,
        required=field.required,
        metavar="|".join(field.choices) or kind,
        help=field.help + default,
    )


def _expand(pattern: str) -> list[str]:
    """A quoted glob reaches more files than a command line can hold."""
    if Path(pattern).exists():
        return [pattern]
    found = sorted(glob.glob(pattern, recursive=True))  # noqa: PTH207
    return found or [pattern]  # reading it will say that it is missing
