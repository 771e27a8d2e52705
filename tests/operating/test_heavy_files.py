"""One file takes nothing from the others, on a real server."""

import socket
from concurrent.futures import ThreadPoolExecutor

import requests

import heavy
import made
from served import descendants, on_linux, processor_seconds, serving, until

PAGE = made.stack([made.page("table")])


def busy_decoder(server):
    """One that has computed for longer than starting and a few ordinary pages take."""
    decoders = [pid for pid, words in descendants(server.process.pid).items() if "decoder" in words]
    return next((pid for pid in decoders if (processor_seconds(pid) or 0) > 1), None)


@on_linux
def test_a_slow_pdf_is_refused_while_others_are_served_and_stops_with_its_client(
    configure, tmp_path
):
    configure(max_decode_seconds=5)
    slow = heavy.pdf(heavy.SLOW)
    with (tmp_path / "log").open("w") as log, serving(stderr=log) as server:

        def classify(source):
            return server.call("POST", "documents/classify", source, text="false")

        with ThreadPoolExecutor(1) as thread:
            refused = thread.submit(classify, slow)
            until(lambda: busy_decoder(server))
            assert (classify(PAGE).status_code, refused.done()) == (200, False)
        assert refused.result().status_code == 413
        assert "Page 1 of heavy.pdf" in refused.result().json()["detail"]

        body = requests.Request("POST", server.url, files={"file": slow.content}).prepare()
        head = "".join(f"{name}: {value}\r\n" for name, value in body.headers.items())
        start = f"POST /api/v1/documents/classify HTTP/1.1\r\nHost: localhost\r\n{head}\r\n"
        with socket.create_connection(("127.0.0.1", int(server.url.rpartition(":")[2]))) as client:
            client.sendall(start.encode() + body.body)
            decoder = until(lambda: busy_decoder(server))
        until(lambda: "documents/classify 499" in (tmp_path / "log").read_text())
        assert processor_seconds(decoder) is None
        assert classify(PAGE).ok
        left = descendants(server.process.pid)
    until(lambda: all(processor_seconds(pid) is None for pid in left))
