import pytest
from click.testing import CliRunner
from flask.testing import FlaskClient

from fourlens.cli import main
from fourlens.faces.dlib_network import transfer
from fourlens.settings import Settings, settings
from fourlens.web.app import create_app


class TidyClient(FlaskClient):
    def open(self, *arguments, **options):
        reply = super().open(*arguments, **options)
        reply.request.input_stream.close()  # a large body is a temporary file
        return reply


@pytest.fixture
def configure(monkeypatch):
    """Sets FOURLENS_ variables for one test."""

    def set_values(**values):
        for name, value in values.items():
            monkeypatch.setenv(f"FOURLENS_{name.upper()}", str(value))
        settings.cache_clear()

    return set_values


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch, configure):
    for name in Settings.model_fields:
        monkeypatch.delenv(f"FOURLENS_{name.upper()}", raising=False)
    configure(home=tmp_path / "home")
    return tmp_path / "home"


@pytest.fixture(autouse=True)
def nothing_to_download(tmp_path, monkeypatch, home, configure):
    """So that a test which calls every route stays on this machine."""
    monkeypatch.setattr(transfer, "URL", (tmp_path / "absent").as_uri())
    configure(text_encoder=tmp_path / "absent")


@pytest.fixture
def client():
    app = create_app(loopback=True, background=False)
    app.test_client_class = TidyClient
    return app.test_client()


@pytest.fixture
def cli():
    def run(*words, fails=False):
        result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
        assert bool(result.exit_code) == fails, result.output
        return result

    return run
