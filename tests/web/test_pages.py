"""The pages as a browser without JavaScript uses them."""

import html
import re

import pytest
from flask import url_for

import made
from fourlens.core import registry
from fourlens.io.sources import Source
from fourlens.web.pages import PAGES

HTML = {"Accept": "text/html"}
PHOTO = made.saved(made.portrait()[0], "me.png")
SCENE, LABELS = (
    made.geotiff(made.land()[0]),
    made.table(made.points(names=["<i>wet</i>", "b", "c"])),
)


def submit(client, path, files, **fields):
    data = {k: made.upload(v) if isinstance(v, Source) else v for k, v in fields.items()}
    return client.post(
        path,
        data={"file": list(map(made.upload, files)), **data},
        headers=HTML,
        follow_redirects=True,
    )


def test_every_link_leads_somewhere_on_this_server(client):
    seen, waiting = set(), {"/"}
    while waiting:
        seen.add(path := waiting.pop())
        reply = client.get(path, headers=HTML, buffered=True)
        assert (path[0], reply.status_code) == ("/", 200), path
        if reply.mimetype == "text/html":
            waiting |= (
                set(map(html.unescape, re.findall(r'(?:href|src)="([^"#]+)"', reply.text))) - seen
            )
    assert {"/docs", "/hair", "/landcover/compare", "/docs/js/swagger-ui-bundle.js"} < seen


@pytest.mark.parametrize(
    ("path", "files", "fields"),
    [
        ("/landcover", [SCENE], {"labels": LABELS, "model": "", "bands": ""}),
        ("/landcover/evaluate", [SCENE], {"labels": LABELS}),
        ("/faces", [PHOTO], {}),
        ("/documents", [made.stack([made.page("letter"), made.page("table")])], {}),
        ("/hair", [PHOTO], {"method": "textbook"}),
        ("/meanshift", [PHOTO], {}),
    ],
)
def test_each_page_shows_its_result_as_a_picture(client, path, files, fields):
    reply = submit(client, path, files, **fields)
    assert reply.status_code == 200
    assert '<img src="data:image/' in reply.text
    assert "<i>" not in reply.text


@pytest.mark.parametrize("pipeline", registry.PIPELINES)
def test_each_operation_has_a_page_that_names_no_option_as_programs_do(client, pipeline):
    for operation in registry.load(pipeline).operations:
        assert PAGES[operation.name].lead, operation.name
        with client.application.test_request_context():
            path = url_for(f"{pipeline}.{operation.verb}")
        coded = re.findall(r"<code>([^<=]+)", client.get(path, headers=HTML).text)
        assert set(coded) & {"file", *operation.options.model_fields} == set(), path


def test_an_error_stands_beside_its_field_and_the_input_is_kept(client):
    reply = submit(client, "/meanshift", [PHOTO], bandwidth="0", radius="33")
    assert reply.status_code == 422
    assert re.search(r'id="bandwidth-error"[^>]*><code>bandwidth</code> cannot be', reply.text)
    assert re.search(r'name="radius"[^>]*value="33"', reply.text)
