"""`fourlens models`"""

import click

from fourlens.pipelines import PIPELINES
from fourlens.store import models as store

_pipeline = click.argument("pipeline", type=click.Choice(list(PIPELINES)))
_model = click.argument("model")


@click.group()
def models() -> None:
    """Look after saved models. MODEL is a name, or NAME@3 for one version."""


@models.command("list")
def list_models() -> None:
    """Show each model's pipeline, name and versions."""
    for pipeline in PIPELINES:
        for name in store.names(pipeline):
            click.echo(f"{pipeline}\t{name}\t{' '.join(map(str, store.versions(pipeline, name)))}")


@models.command()
@_pipeline
@_model
def show(pipeline: str, model: str) -> None:
    """Print a model's options, data and scores."""
    click.echo(store.find(pipeline, model).report.model_dump_json(indent=1))


@models.command()
@_pipeline
@_model
@click.confirmation_option(prompt="Delete it for good?")
def delete(pipeline: str, model: str) -> None:
    """Delete a version, or a model with all of its versions."""
    store.delete(pipeline, model)
