"""`fourlens restore`"""

from pathlib import Path

import click

from fourlens.store import backups


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.confirmation_option(
    prompt="Replace all models, galleries, scenes, jobs and keys with the backup's?"
)
def restore(file: Path) -> None:
    """Put a backup in place of all that the service holds. It may be running."""
    backups.restore(file)
