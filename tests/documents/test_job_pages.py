"""What the documents pages show of a job."""

import html
import re

import pikepdf

import made
import office
from fourlens.jobs import worker
from fourlens.store import jobs, keys
from fourlens.web.app import create_app
from fourlens.web.blueprints.documents import previews

STACK = office.pdf(*(office.lines_of("lease", n) for n in range(3)), name="stack.pdf")


def run_job():
    (job,) = jobs.every()
    jobs.move(job.id, ["queued"], "done", to_review=worker._work(job))


def test_a_file_with_too_many_pages_to_draw_at_once_shows_them_all_as_a_job(client, monkeypatch):
    monkeypatch.setattr(previews, "_MOST_IN_A_PAGE", 2)
    address = client.post("/documents", data={"file": made.upload(STACK)}).location
    run_job()
    pictures = re.findall(r'<img src="([^"]+)" alt="Page', client.get(address).text)
    assert [client.get(html.unescape(url)).mimetype for url in pictures] == ["image/jpeg"] * 3
    assert client.get(pictures[0].replace("/pages/1", "/pages/4")).status_code == 404


def test_a_locked_file_that_became_a_job_has_no_broken_pictures(client, monkeypatch):
    monkeypatch.setattr(previews, "_MOST_IN_A_PAGE", 0)
    locked = office.pdf(office.lines_of("lease"), encryption=pikepdf.Encryption(user="key"))
    sent = client.post("/documents", data={"file": made.upload(locked), "password": "key"})
    run_job()
    shown = client.get(sent.location).text
    assert ("This file is locked" in shown, 'alt="Page' in shown) == (True, False)


def test_a_key_that_may_not_review_sees_where_each_document_went():
    client = create_app(background=False).test_client()
    headers = {"Authorization": f"Bearer {keys.create('app', 'predict')}"}
    sent = client.post("/documents/sort", data={"file": made.upload(STACK)}, headers=headers)
    run_job()
    assert re.search(r"<td>\w+/stack.pdf</td>", client.get(sent.location, headers=headers).text)
