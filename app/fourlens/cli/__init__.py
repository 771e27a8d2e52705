"""The `fourlens` command. Commands are imported only when run, so that `--help` is instant."""

import importlib
from typing import Any

import click

from fourlens.core.registry import PIPELINES
from fourlens.errors import FourlensError

_OTHERS = {
    "serve": "Run the web service.",
    "models": "List, inspect, roll back, export, import and delete models.",
    "keys": "Make and revoke API keys.",
    "backup": "Write all that the service holds to one zip.",
    "restore": "Put a backup back.",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*PIPELINES, *_OTHERS]

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        summaries = {name: entry.summary for name, entry in PIPELINES.items()} | _OTHERS
        with formatter.section("Commands"):
            formatter.write_dl(list(summaries.items()))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in PIPELINES:
            from fourlens.cli.operations import Verbs

            return Verbs(cmd_name)
        if cmd_name in _OTHERS:
            module = importlib.import_module(f"{__name__}.{cmd_name}")
            command: click.Command = getattr(module, cmd_name)
            return command
        return None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except FourlensError as error:
            raise click.ClickException(str(error)) from error
        except BrokenPipeError:
            raise
        except OSError as error:
            message = f"{error.filename or 'A file'}: {error.strerror or error}."
            raise click.ClickException(message) from error


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="fourlens")
def main() -> None:
    """Teach it with a few of your own examples, then ask it about pictures."""
