"""`fourlens serve`"""

import ipaddress

import click


@click.command()
@click.option(
    "--host", default="127.0.0.1", show_default=True, help="Beyond loopback, a key is needed."
)
@click.option("--port", default=8000, type=click.IntRange(1, 65535), show_default=True)
def serve(host: str, port: int) -> None:
    """Run the web service under gunicorn."""
    from fourlens.web.server import Server

    Server(host, port, loopback=_is_loopback(host)).run()


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
