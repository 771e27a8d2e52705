"""The manual is true: its examples run, and it leaves no setting, command or error out."""

import re
import shlex
import subprocess
from pathlib import Path

import click
import numpy as np
import pytest

import made
from fourlens import errors
from fourlens.cli import main
from fourlens.core import registry
from fourlens.settings import Settings
from fourlens.web import errors as web_errors
from served import serving

ROOT = Path(__file__).parents[1]
PAGES = [
    ROOT / "README.md",
    *sorted(ROOT.glob("docs/*.md")),
    *sorted(ROOT.glob("models/starters/*/CARD.md")),
]
MANUAL = "\n".join(page.read_text() for page in PAGES)


def text_of(page):
    return (ROOT / "docs" / page).read_text()


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", text_of(page), re.DOTALL)


@pytest.fixture
def examples(tmp_path, monkeypatch):
    """The files that the examples name."""
    party = made.saved(np.hstack([made.astronaut(), made.admiral()]), "party.jpg")
    scenes = [
        made.geotiff(made.land(seed=n)[0], name)
        for n, name in enumerate(("scene.tif", "later.tif"))
    ]
    scan = made.stack([made.page("letter", 9), made.page("table", 9)], "scan.pdf")
    made.written(
        [party, *scenes, made.table(made.points()), scan, made.zipped(made.people(), "people.zip")],
        tmp_path,
    )
    for folder, files in (
        ("people", made.people(3)),
        ("types", made.pages(each=4)),
        ("inbox", [scan]),
    ):
        made.written(files, tmp_path / folder)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "page", ["landcover.md", "faces.md", "documents.md", "filing.md", "hair.md", "api.md"]
)
def test_the_commands_run(page, examples, cli):
    commands = [
        line
        for block in blocks(page, "sh")
        for line in block.splitlines()
        if line.startswith("fourlens")
    ]
    assert commands
    for command in commands:
        cli(*shlex.split(command)[1:])


def test_the_python_and_curl_examples_run(examples):
    names = {}
    exec(blocks("api.md", "python")[0], names)
    assert [face.label for face in names["found"]] == ["Collins", "Hopper"]
    with serving("healthz") as server:
        for command in blocks("api.md", "sh")[0].replace("localhost:8000", server.url).splitlines():
            done = subprocess.run(
                [*shlex.split(command), "--fail"], capture_output=True, check=True
            )
    assert b'"label":"Hopper"' in done.stdout


def test_every_setting_is_documented():
    settings = {f"FOURLENS_{name.upper()}" for name in Settings.model_fields}
    assert settings - set(re.findall(r"FOURLENS_\w+", text_of("deployment.md"))) == set()


def test_every_command_is_shown_in_full():
    commands, context = [], click.Context(main)
    for name in main.list_commands(context):
        command = main.get_command(context, name)
        verbs = command.list_commands(context) if isinstance(command, click.Group) else None
        commands += [f"{name} {verb}" for verb in verbs] if verbs else [name]
    assert [words for words in commands if not re.search(rf"fourlens {words}\b", MANUAL)] == []


@pytest.mark.parametrize("pipeline", registry.PIPELINES)
def test_every_output_is_named_on_its_pipelines_page(pipeline):
    page = text_of("hair.md" if pipeline == "meanshift" else f"{pipeline}.md")
    named = set(re.findall(r"`(?:output=|--output )?([\w-]+)`", page))
    operations = registry.load(pipeline).operations
    assert {name for operation in operations for name in operation.more_outputs} - named == set()


def test_the_table_of_errors_has_every_type_under_its_status():
    rows = re.findall(r"^\| (\d{3}[\d, ]*) \| (.*) \|$", text_of("api.md"), re.MULTILINE)
    listed = {
        (int(status), kind)
        for statuses, kinds in rows
        for status in statuses.split(",")
        for kind in re.findall(r"`([a-z-]+)`", kinds)
    }
    classes = [*vars(errors).values(), *vars(web_errors).values()]
    raised = {
        (error.status, error.kind)
        for error in classes
        if isinstance(error, type) and errors.FourlensError in error.__mro__[1:]
    }
    assert raised - listed == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or re.search(
            rf"^#+ {anchor.replace('-', '.')}$", target.read_text(), re.I | re.M
        ), anchor
