"""A backup holds all that is finished, wherever the home is and however long it takes."""

import os
import zipfile

from fourlens.runtime.scratch import atomic_write
from fourlens.store import backups, models
from fourlens.store import home as home_folder


def save():
    models.save("m", models.Manifest(pipeline="faces", method="x", labels=[]), {"a": b"1"})


def test_drafts_are_left_out_but_not_a_home_that_is_named_like_one(tmp_path, configure):
    configure(home=tmp_path / ".fourlens-office")
    save()
    with atomic_write(home_folder.folder("shared") / "unfinished") as draft:
        draft.write_bytes(b"half")
        backups.back_up(tmp_path / "backup.zip")
    backups.restore(tmp_path / "backup.zip")
    assert models.find("faces", "m").read("a") == b"1"
    assert not list(home_folder.folder("shared").iterdir())


def test_tidying_spares_a_backup_that_takes_hours(tmp_path, monkeypatch):
    save()
    left_by_a_crash, write = home_folder.folder("tmp", "old"), zipfile.ZipFile.write

    def write_slowly(*arguments):
        write(*arguments)
        for folder in home_folder.folder("tmp").iterdir():
            os.utime(folder, (0, 0))
        home_folder.sweep()

    monkeypatch.setattr(zipfile.ZipFile, "write", write_slowly)
    backups.back_up(tmp_path / "backup.zip")
    backups.restore(tmp_path / "backup.zip")
    assert models.find("faces", "m").read("a") == b"1"
    assert not left_by_a_crash.exists()
