"""Nothing that was acknowledged is lost, and nothing is left half written."""

import multiprocessing
import os
import random
import resource
import signal
import time
from contextlib import suppress

import pytest

import made
from fourlens import documents, faces, landcover
from fourlens.errors import StorageFailed
from fourlens.faces.galleries import storage
from fourlens.io.sources import Source
from fourlens.management import lifecycle
from fourlens.store import models

# A fresh copy of one process that has its imports done, so that two hundred start quickly.
SPAWNER = multiprocessing.get_context("forkserver")
SPAWNER.set_forkserver_preload(
    [
        "fourlens.faces",
        "fourlens.landcover",
        "fourlens.management.lifecycle",
        "made",
        "scipy.linalg",
    ]
)
SCENE, LABELS = made.geotiff(made.land()[0]), made.table(made.points())


def start_gallery():
    faces.train(
        made.faces(2, 2), faces.TrainOptions(name="g", cropped=True, method="textbook", side=8)
    )


def in_child(code, home, **values):
    """Run code in another process. It says what it is about to do, and what is done, through `pipe`."""
    heard, told = SPAWNER.Pipe(duplex=False)
    setup = (
        f"import os; os.environ['FOURLENS_HOME'] = {str(home)!r}; import made\n"
        "from fourlens import faces, landcover, settings; settings.settings.cache_clear()\n"
        "from fourlens.management import lifecycle\n"
        "def enrol(n): faces.enrol(made.saved(made.face(n), 'a.png'), "
        "faces.EnrolOptions(name='g', person=str(n)))\n"
    )
    process = SPAWNER.Process(target=exec, args=(setup + code, {"pipe": told, **values}))
    process.start()
    told.close()
    return process, heard


CHANGES = """
for n in range(first, first + 99):
    step = steps[n % 4]
    pipe.send(("doing", step, n))
    if step == "train":
        landcover.train(scene, landcover.TrainOptions(name=f"m{n}", labels=labels))
    elif step == "import":
        lifecycle.import_model(exported, f"m{n}")
    elif step == "enrol":
        enrol(n)
    else:
        faces.erase("g", person=str(n - 1))
    pipe.send(("done", step, n))
"""


def test_kill_9_at_two_hundred_random_moments(home, tmp_path):
    start_gallery()
    landcover.train(SCENE, landcover.TrainOptions(name="m", labels=LABELS))
    lifecycle.export("landcover", "m", tmp_path / "m.zip")
    values = {
        "scene": SCENE,
        "labels": LABELS,
        "exported": Source.of(tmp_path / "m.zip"),
        "steps": ("train", "import", "enrol", "erase"),
    }
    rng, interrupted = random.Random(0), set()
    for turn in range(200):
        process, heard = in_child(CHANGES, home, first=1000 * (turn + 1) + turn % 3, **values)
        events = [heard.recv()]
        time.sleep(rng.uniform(0, 0.12))
        os.kill(process.pid, signal.SIGKILL)
        process.join()
        with heard, suppress(EOFError):
            while True:
                events.append(heard.recv())
        interrupted.add(events[-1][1])

        known, saved = storage.current("g"), models.names("landcover")
        people = {photo.label for photo in known.photos}
        for state, step, n in events:
            if state == "done" and step in ("train", "import"):
                assert f"m{n}" in saved
            elif state == "done" and step == "erase":
                assert str(n - 1) not in people
            elif state == "done" and ("doing", "erase", n + 1) not in events:
                assert str(n) in people
        assert (
            faces.identify(made.saved(made.face(0, 9), "a.png"), faces.IdentifyOptions(model="g"))
            .report.faces[0]
            .candidates
        )
        for name in saved:
            landcover.api.try_out(models.find("landcover", name))
            if name != "m":
                lifecycle.delete("landcover", name)
    assert interrupted == set(values["steps"])


def test_two_workers_change_one_gallery(home):
    start_gallery()
    code = "for n in numbers:\n    enrol(n)\n    if n % 2: faces.erase('g', person=str(n))"
    children = [in_child(code, home, numbers=range(first, first + 10)) for first in (100, 200)]
    for process, heard in children:
        process.join()
        heard.close()
        assert process.exitcode == 0
    assert [person.name for person in faces.people("g").people][:-2] == [
        str(n) for first in (100, 200) for n in range(first, first + 10, 2)
    ]


def test_a_full_disk_loses_nothing():
    start_gallery()
    before, limits = faces.people("g"), resource.getrlimit(resource.RLIMIT_FSIZE)
    documents.train(made.pages(), documents.TrainOptions(name="m", text=False))
    resource.setrlimit(
        resource.RLIMIT_FSIZE, (4096, limits[1])
    )  # a write past it fails, as on a full disk
    try:
        with pytest.raises(StorageFailed):
            faces.enrol(made.faces(5)[8:], faces.EnrolOptions(name="g"))
        with pytest.raises(StorageFailed):
            documents.train(made.pages(["chart"]), documents.TrainOptions(name="m", add=True))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (faces.people("g"), models.versions("documents", "m")) == (before, [1])
