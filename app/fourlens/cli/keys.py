"""`fourlens keys`"""

import click

from fourlens.store import keys as store


@click.group()
def keys() -> None:
    """Make and revoke API keys. A change counts from the next request."""


@keys.command()
@click.argument("name")
@click.option(
    "--predict-only", is_flag=True, help="The key can ask, but not teach, list or delete."
)
def create(name: str, predict_only: bool) -> None:
    """Print a new key. One that had the same name stops working."""
    click.echo(store.create(name, "predict" if predict_only else "full"))


@keys.command()
def reset() -> None:
    """Print a new owner's key, in place of the one made at first start."""
    click.echo(store.create(store.OWNER))


@keys.command()
@click.argument("name")
def revoke(name: str) -> None:
    """Make a key stop working."""
    store.revoke(name)


@keys.command("list")
def list_keys() -> None:
    """Show each key's name, scope and date."""
    for row in store.every():
        click.echo("\t".join(row))
