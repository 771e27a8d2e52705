"""The real server, as it is deployed."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import requests

import made
from served import answers, free_port, running, serving, until

ROOT = Path(__file__).parents[2]
PHOTO = made.saved(made.astronaut(), "Private Name.jpg")


def test_metrics_add_up_across_workers_and_the_log_names_nobody(configure, tmp_path):
    configure(workers=2)
    with (
        (tmp_path / "log").open("w") as log,
        serving(stderr=log) as server,
        ThreadPoolExecutor(6) as pool,
    ):
        replies = list(pool.map(lambda _: server.call("POST", "faces/detect", PHOTO), range(18)))
        server.call("DELETE", "faces/galleries/g/people/Private Name")
        for _ in range(4):
            metrics = requests.get(f"{server.url}/metrics", timeout=9).text
            assert re.search(
                r'_count\{.*route="/api/v1/faces/detect",status="200"\} 18\.0', metrics
            )
    text = (tmp_path / "log").read_text()
    assert all(reply.headers["X-Request-Id"] in text for reply in replies)
    assert "Private" not in text + metrics


def test_sigterm_finishes_the_request_in_flight():
    body = requests.Request("POST", "http://localhost", files={"file": PHOTO.content}).prepare()
    head = (
        "POST /api/v1/faces/detect HTTP/1.1\r\nHost: localhost\r\nContent-Type: "
        f"{body.headers['Content-Type']}\r\n"
    )
    with (
        serving() as server,
        socket.create_connection(("127.0.0.1", int(server.url.rpartition(":")[2]))) as slow,
    ):
        slow.sendall(f"{head}Content-Length: {len(body.body)}\r\n\r\n".encode() + body.body[:99])
        assert server.call("POST", "faces/detect", PHOTO).ok  # a slow upload holds nobody up
        server.process.terminate()
        time.sleep(1)
        slow.sendall(body.body[99:])
        assert slow.recv(15) == b"HTTP/1.1 200 OK"
        slow.close()
        assert server.process.wait(60) == 0


def test_gunicorn_on_wsgi_needs_a_key_and_runs_jobs(configure):
    configure(api_key="k")
    url = f"http://127.0.0.1:{free_port()}"
    with running(sys.executable, "-m", "gunicorn", "wsgi:app", "--bind", url[7:], cwd=ROOT):
        until(lambda: answers(f"{url}/healthz"))
        files = [("file", (source.name, source.content)) for source in made.pages()]
        headers = {"Prefer": "wait=90"}
        for status in (401, 200):
            reply = requests.post(
                f"{url}/api/v1/documents/train",
                {"name": "m"},
                files=files[: status == 401 or None],
                headers=headers,
                timeout=99,
            )
            assert reply.status_code == status
            headers["Authorization"] = "Bearer k"


def test_an_unwritable_home_is_reported_plainly(configure, tmp_path):
    (tmp_path / "file").touch()
    configure(home=tmp_path / "file" / "home")
    done = subprocess.run(
        [sys.executable, "-m", "fourlens", "serve"], capture_output=True, text=True, timeout=60
    )
    assert (done.returncode, "cannot be written" in done.stderr, "Traceback" in done.stderr) == (
        1,
        True,
        False,
    )


@pytest.mark.skipif(not shutil.which("strace"), reason="strace is not installed")
def test_serving_opens_no_connection(tmp_path):
    """Seen from outside the process, so that GDAL and onnxruntime are covered too."""
    port, trace = free_port(), tmp_path / "trace"
    watched = ("strace", "-f", "--seccomp-bpf", "-o", trace, "-e", "trace=connect,bind")
    link = made.geojson([], f"http://127.0.0.1:{port}/crs").content.replace(
        b"[]", b'[{"type":"Point","coordinates":[1,1]}]'
    )
    with running(
        *watched, sys.executable, "-m", "fourlens", "serve", "--port", str(port)
    ) as process:
        try:
            until(lambda: answers(f"http://127.0.0.1:{port}/readyz"), 300)
            for route in ("faces/detect", "hair/segment", "documents/classify"):
                assert requests.post(
                    f"http://127.0.0.1:{port}/api/v1/{route}",
                    files={"file": PHOTO.content},
                    timeout=99,
                ).ok
            for labels, status in ((made.table(made.points()).content, 200), (link, 422)):
                files = {"file": made.geotiff(made.land()[0]).content, "labels": labels}
                reply = requests.post(
                    f"http://127.0.0.1:{port}/api/v1/landcover/classify",
                    {"output": "geojson"},
                    files=files,
                    timeout=99,
                )
                assert reply.status_code == status
        finally:
            os.killpg(process.pid, 15)
    calls = re.findall(
        r"(connect|bind)\(\d+, \{sa_family=AF_INET6?, sin6?_port=htons\((\d+)\)", trace.read_text()
    )
    assert ("bind", str(port)) in calls
    assert [call for call in calls if call[0] == "connect"] == []


@pytest.mark.skipif(not shutil.which("nginx"), reason="nginx is not installed")
def test_behind_nginx_with_tls_and_a_sub_path(configure, tmp_path):
    port, certificate, key = free_port(), tmp_path / "cert.pem", tmp_path / "key.pem"
    subject = ("-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1")
    subprocess.run(
        [
            "openssl",
            "req",
            "-x509",
            "-newkey",
            "rsa:2048",
            "-nodes",
            *subject,
            "-keyout",
            key,
            "-out",
            certificate,
        ],
        check=True,
        capture_output=True,
    )
    public = f"https://127.0.0.1:{port}/lens"
    configure(public_url=public, api_key="k")
    location = re.search(
        r"```nginx\n(.*?)```", (ROOT / "docs/deployment.md").read_text(), re.DOTALL
    )[1]
    with serving("healthz") as server, requests.Session() as browser:
        folders = "".join(
            f"{kind}_temp_path {tmp_path};"
            for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        )
        (tmp_path / "nginx.conf").write_text(
            f"daemon off; master_process off; pid {tmp_path}/pid; events {{}} http "
            f"{{ access_log off; {folders} server {{"
            f"listen 127.0.0.1:{port} ssl; ssl_certificate {certificate}; ssl_certificate_key {key};"
            f"{location.replace('http://127.0.0.1:8000', server.url)} }} }}"
        )
        browser.verify, browser.trust_env = str(certificate), False
        with running("nginx", "-e", "stderr", "-c", tmp_path / "nginx.conf"):
            until((tmp_path / "pid").exists)
            assert browser.get(f"{public}/").status_code == 401
            home = browser.get(f"{public}/signin?key=k")
            assert (home.url, next(iter(browser.cookies)).secure) == (f"{public}/", True)
            assert browser.get(f"{public}/static/css/base.css").ok
            for origin, status in (("https://other.example", 403), (public[:-5], 202)):
                reply = browser.post(
                    f"{public}/api/v1/documents/sort",
                    files={"file": PHOTO.content},
                    headers={"Origin": origin},
                )
                assert reply.status_code == status
            assert reply.headers["Location"].startswith("/lens/api/v1/jobs/")


def test_the_servers_linear_algebra_takes_one_thread():
    program = (
        "import fourlens.web.server, numpy, threadpoolctl;"
        "print({pool['num_threads'] for pool in threadpoolctl.threadpool_info()})"
    )
    bare = {name: value for name, value in os.environ.items() if "THREADS" not in name}
    assert subprocess.check_output([sys.executable, "-c", program], env=bare, text=True) == "{1}\n"
