import io
import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack

import numpy as np
import pillow_heif
import pytest
from PIL import Image

import heavy
import made
from fourlens.errors import Busy, TooLarge, TooLong, UnreadableFile
from fourlens.io.pages import open_pages
from fourlens.io.parts import extract
from fourlens.io.pictures import read_picture
from fourlens.io.sources import Source
from fourlens.runtime import deadline, decoder_pool, decoders, programs
from fourlens.runtime.decoder_pool import POOL
from served import on_linux, processor_seconds, until


def run(function, *arguments):
    return decoders.run("a.pdf", decoders.Allowance(), function, *arguments)


def draw(source, index=0):
    with open_pages(source) as pages:
        return pages.grey(index, 1000)


def heic():
    pillow_heif.from_pillow(Image.fromarray(made.portrait()[0])).save(file := io.BytesIO())
    return Source("a.heic", file.getvalue())


def test_a_decoder_stays_warm_and_is_replaced_when_it_dies():
    first = run(os.getpid)
    assert os.getpid() != first == run(os.getpid)
    with pytest.raises(UnreadableFile, match=r"a\.pdf is damaged: it crashed"):
        run(os.abort)
    os.kill(second := run(os.getpid), signal.SIGKILL)
    until(lambda: not any(one.pid == second and one.is_alive() for one in POOL.decoders))
    assert run(os.getpid) not in (first, second)


@pytest.mark.parametrize("name", ["SIGSEGV", "SIGBUS", "SIGILL", "SIGFPE", "SIGTRAP"])
def test_a_crash_is_the_files_doing(name):
    with pytest.raises(UnreadableFile, match="it crashed its decoder"):
        run(exec, f"import signal as s; s.signal(s.{name}, s.SIG_DFL); s.raise_signal(s.{name})")


def test_a_call_whose_decoder_is_killed_is_made_once_more(tmp_path):
    (life := tmp_path / "life").touch()
    script = (
        f"import os\nif os.path.exists(p := {str(life)!r}): os.remove(p); os.kill(os.getpid(), 9)"
    )
    assert (run(exec, script), life.exists()) == (None, False)
    with pytest.raises(Busy, match=r"a\.pdf was not read: its decoder was killed"):
        run(signal.raise_signal, signal.SIGKILL)


@pytest.mark.parametrize(
    ("name", "value"),
    [("fourlens.runtime.decoder_pool._PROGRAM", "exit(1)"), ("sys.executable", "/nowhere")],
)
def test_a_good_file_is_not_blamed_for_a_decoder_that_cannot_start(monkeypatch, name, value):
    POOL.stop()
    monkeypatch.setattr(name, value)
    for read, source in ((draw, heavy.pdf(heavy.PLAIN)), (read_picture, heic())):
        with pytest.raises(Busy, match="could not start"):
            read(source)


@pytest.mark.parametrize(
    ("ending", "error"),
    [
        ("kill -s KILL $$", Busy),
        ("ulimit -c 0; kill -s SEGV $$", subprocess.CalledProcessError),
        ("exit 1", subprocess.CalledProcessError),
    ],
)
def test_a_program_that_was_killed_has_not_failed(ending, error):
    with pytest.raises(error):
        programs.run(["sh", "-c", ending], b"", os.environ, 99)


def test_a_request_that_only_waited_for_a_decoder_is_told_to_try_again(
    client, configure, monkeypatch
):
    monkeypatch.setattr(decoder_pool, "_MOST_BUSY", 0)
    POOL.stop()
    configure(max_request_seconds=2)
    with ExitStack() as others:
        for _ in range(decoder_pool._SPARE):
            others.enter_context(POOL.lent(None))
        reply = client.post("/api/v1/faces/detect", data={"file": made.upload(heic())})
    assert (reply.status_code, reply.json["type"]) == (503, "urn:fourlens:busy")


def test_a_decoder_gives_the_pixels_that_this_process_would():
    stack, photo = made.stack([made.page("table")]), heic()
    with decoders.in_this_process():
        page = draw(stack)
    assert np.array_equal(draw(stack), page)
    with pillow_heif.HeifImageFile(io.BytesIO(photo.content), "") as image:
        assert np.array_equal(read_picture(photo).pixels, image)


def test_no_users_file_is_parsed_in_this_process(monkeypatch):
    stack, photo = made.stack([made.page("table")] * 2), heic()
    for parser in (
        "pypdfium2.PdfDocument",
        "pikepdf.open",
        "pillow_heif.open_heif",
        "pillow_heif.HeifImageFile",
    ):
        monkeypatch.setattr(parser, None)
    assert draw(Source("part", extract(stack, range(1, 2), None))).min() < 99
    assert read_picture(photo).size == made.portrait()[0].shape[1::-1]


def test_a_slow_page_spoils_only_itself_and_many_end_the_file(configure):
    draw(heavy.pdf(heavy.PLAIN))
    configure(max_decode_seconds=1)
    with open_pages(heavy.pdf(heavy.SLOW, heavy.PLAIN, *[heavy.SLOW] * 3)) as pages:
        with pytest.raises(TooLarge, match=r"Page 1 of heavy\.pdf takes more than 1 s"):
            pages.grey(0, 1000)
        assert pages.grey(1, 1000).min() == 0
        for index, words in ((2, "more than 0.2 s"), (3, "more than 0.2 s"), (4, "was not read")):
            with pytest.raises(TooLarge, match=words):
                pages.grey(index, 1000)


@on_linux
def test_a_page_that_takes_too_much_memory_is_refused(configure):
    configure(max_decode_mb=150)
    with pytest.raises(TooLarge, match=r"more than 150 MB.*FOURLENS_MAX_DECODE_MB"):
        draw(heavy.pdf(heavy.GREEDY))
    assert draw(heavy.pdf(heavy.PLAIN)).min() == 0


def test_a_picture_in_a_pdf_has_the_limit_of_any_picture(configure):
    source = heavy.pdf(b"/Form Do", picture_side=2000)
    assert draw(source).min() == 0
    configure(max_megapixels=3)
    with pytest.raises(TooLarge, match="picture of 2000 × 2000 pixels"):
        draw(source)


def test_a_closed_file_is_let_go_at_once():
    with open_pages(heavy.pdf(heavy.PLAIN)):
        held = sum(len(decoder.files) for decoder in POOL.decoders)
    assert sum(len(decoder.files) for decoder in POOL.decoders) == held - 1


def test_a_request_does_not_wait_for_ever_for_a_decoder_that_sleeps(configure):
    configure(max_decode_seconds=0.2)
    with deadline.watching(lambda: False), pytest.raises(TooLong):
        run(time.sleep, 60)


@on_linux
def test_a_program_ends_when_its_client_hangs_up(tmp_path):
    script = f"import os, time; open({str(tmp_path / 'pid')!r}, 'w').write(str(os.getpid())); time.sleep(99)"
    with (
        deadline.watching(lambda: any(path.read_text() for path in tmp_path.glob("pid"))),
        pytest.raises(deadline.Abandoned),
    ):
        programs.run([sys.executable, "-c", script], b"", os.environ, 99)
    assert processor_seconds((tmp_path / "pid").read_text()) is None


def test_a_program_that_starts_slowly_gets_all_of_its_input():
    script = "import sys, time; time.sleep(0.2); print(len(sys.stdin.buffer.read()))"
    assert (
        programs.run([sys.executable, "-c", script], bytes(10**6), os.environ, 99) == b"1000000\n"
    )


def test_a_command_on_one_file_starts_no_decoder(cli, tmp_path, monkeypatch):
    made.written([made.stack([made.page("table")])], tmp_path)
    monkeypatch.setattr(decoder_pool.Pool, "lent", None)
    assert '"pages"' in cli("documents", "classify", tmp_path / "stack.pdf", "--no-text").stdout
