"""Enrolling again loses nobody, and erasing takes exactly what was asked for."""

import numpy as np
import pytest

import made
from fourlens import faces
from fourlens.errors import Conflict, InvalidOption
from fourlens.faces.albums import review
from fourlens.faces.chips import Chip
from fourlens.faces.galleries import editing, storage
from fourlens.io.sources import Source
from fourlens.jobs import submission
from fourlens.jobs.dispatcher import Dispatcher
from fourlens.management import lifecycle
from fourlens.store import galleries, jobs, models
from fourlens.store.database import transaction
from fourlens.store.examples import Example
from served import until
from worked import done, queued, result

CROPS = made.faces(4, 3)
ALBUM = [Source(f"{n}.jpg", photo.content) for n, photo in enumerate(made.people(3))]


def train(files, **options):
    return faces.train(files, faces.TrainOptions(name="g", **options)).report


def counts():
    return {person.name: len(person.photos) for person in faces.people("g").people}


def files_with(home, word):
    return [p for p in home.rglob("*") if p.is_file() and word.encode() in p.read_bytes()]


@pytest.mark.parametrize("method", ["features", "textbook"])
def test_a_second_folder_adds_and_keeps_the_gallerys_options(method):
    train(CROPS[:6], cropped=True, method=method)
    assert train(CROPS[6:]).changes == ["Added to person 2: 3.", "Added to person 3: 3."]
    assert (len(counts()), storage.current("g").method.name) == (4, method)


def test_replacing_says_who_went():
    train(CROPS[:6], cropped=True)
    assert train(CROPS[3:9], cropped=True, replace=True).changes == [
        "Erased from person 0: 3.",
        "Added to person 2: 3.",
    ]
    assert counts() == {"person 1": 3, "person 2": 3}


@pytest.mark.parametrize("again", [faces.train, faces.enrol])
def test_a_folder_enrolled_again_undoes_no_rename(again):
    train([*CROPS[:2], *CROPS[3:6]], cropped=True)
    faces.rename("g", "renamed", person="person 0")
    faces.rename("g", "moved", photo=faces.people("g").people[0].photos[0].id)
    kind = faces.TrainOptions if again is faces.train else faces.EnrolOptions
    changes = again(CROPS[:6], kind(name="g")).report.changes
    assert counts() == {"renamed": 3, "moved": 1, "person 1": 2}
    assert "Left with renamed, though in the folder person 0: 2." in changes


def test_naming_a_photos_person_moves_it():
    train(CROPS[:6], cropped=True)
    report = faces.enrol(CROPS[0], faces.EnrolOptions(name="g", person="person 1")).report
    assert report.changes == ["Moved from person 0 to person 1: 1."]


def test_faces_enrolled_by_hand_survive_training_with_crops():
    faces.enrol(made.people()[0], faces.EnrolOptions(name="g", person="Collins"))
    train(CROPS[:6], cropped=True)
    before = storage.current("g").matcher.vectors[0]
    train(CROPS[6:], cropped=True, ridge=5)
    assert np.allclose(storage.current("g").matcher.vectors[0], before, atol=1e-4)


@pytest.mark.parametrize("name", ["", "  ", "x" * 201])
def test_a_name_cannot_be_empty(name):
    train(CROPS[:3], cropped=True)
    with pytest.raises(InvalidOption, match="The new name cannot be"):
        faces.rename("g", name, person="person 0")


@pytest.mark.parametrize("name", ["..", "/a//b", "a\x01b"])
def test_any_name_that_was_stored_can_be_erased(client, name):
    train(CROPS[:3], cropped=True)
    with transaction(write=True) as db:
        galleries.put(db, "g", [Example(name, "a.png", b"1")], galleries.index(db, "g")[1][:1])
    reply = client.delete("/api/v1/faces/galleries/g/people", query_string={"name": name})
    assert (reply.status_code, counts()) == (204, {"person 0": 3})


def test_an_erased_person_leaves_finished_jobs_and_the_others_stay(home):
    done("train", made.people(), name="g")
    done("enrol", ALBUM[2:3], name="g", person="Collins")
    judged = done("evaluate", made.people(3), ["confusions"])
    album = done("album", ALBUM, ["csv"], model="g")
    named = done("identify", ALBUM[:1], ["annotated"], model="g")
    drawn = submission.result_path(named, "annotated").read_bytes()
    faces.rename("g", "Eileen", person="Collins")

    faces.erase("g", person="Eileen")
    assert files_with(home, "Collins") + files_with(home, "Eileen") == []
    assert [face.label for face in result(album).faces] == [None] * 3 + ["Hopper"] * 3
    assert b"Hopper" in submission.result_path(album, "csv").read_bytes()
    assert {verdict.person for verdict in result(judged).verdicts} == {"Hopper"}
    assert submission.result_path(named, "annotated").read_bytes() != drawn
    kept = {path.read_bytes() for path in home.glob("jobs/*/uploads/*")}
    assert (len(jobs.every()), kept) == (5, {photo.content for photo in ALBUM})


def test_erasing_one_photo_keeps_albums_whole():
    train(made.people())
    album = done("album", ALBUM, model="g")
    photo = result(album).faces[0].best_photo.id
    faces.erase("g", photo=photo)
    found = result(album).faces
    assert [face.label for face in found] == ["Collins"] * 3 + ["Hopper"] * 3
    assert photo not in [face.best_photo.id for face in found if face.best_photo]


def test_deleting_a_gallery_erases_its_people_from_albums(home):
    train(made.people())
    album = done("album", ALBUM, model="g")
    lifecycle.delete("faces", "g")
    assert (files_with(home, "Collins"), len(result(album).faces)) == ([], 6)


def test_an_album_that_is_running_does_not_name_who_is_erased(home):
    train(made.people())
    job = queued(
        "album",
        [Source(f"{n}-{p.name}", p.content) for n in range(15) for p in ALBUM],
        ["csv"],
        model="g",
    )
    dispatcher = Dispatcher()
    dispatcher.start()
    try:
        until(lambda: (now := submission.report(jobs.find(job.id)).progress) and now.share)
        faces.erase("g", person="Collins")
        until(lambda: jobs.find(job.id).state == "done")
    finally:
        dispatcher.stop()
    assert files_with(home, "Collins") == []
    assert {face.label for face in result(job).faces} == {None, "Hopper"}


def test_a_job_that_would_enrol_them_again_must_end_first():
    train(made.people())
    job = queued("train", made.people(3)[:3], name="g")
    faces.erase("g", person="Hopper")
    with pytest.raises(Conflict, match=job.id):
        faces.erase("g", person="Collins")
    jobs.move(job.id, ["queued"], "cancelled")
    faces.erase("g", person="Collins")
    assert not (job.folder / "uploads").exists()


def test_one_misfiled_photo_does_not_make_a_new_person_somebody_else():
    train([*CROPS[:3], Source("person 0/misfiled.png", CROPS[3].content)], cropped=True)
    train(CROPS[3:6])
    assert counts() == {"person 0": 4, "person 1": 2}


def test_replacing_spares_who_was_enrolled_by_hand():
    train(CROPS[:3], cropped=True)
    faces.enrol(CROPS[3:6], faces.EnrolOptions(name="g"))
    train(CROPS[6:9], cropped=True, replace=True)
    assert counts() == {"person 1": 3, "person 2": 3}


def test_a_name_that_two_people_have_had_is_erased_for_the_right_one():
    train(made.people()[:2])
    earlier = done("album", ALBUM, model="g")
    faces.rename("g", "Collins senior", person="Collins")
    faces.enrol(made.people()[2:], faces.EnrolOptions(name="g", person="Collins"))
    later = done("album", ALBUM, model="g")
    faces.erase("g", person="Collins")
    assert [face.label for face in result(earlier).faces] == ["Collins"] * 3 + [None] * 3
    assert [face.label for face in result(later).faces] == ["Collins senior"] * 3 + [None] * 3


def test_a_name_inside_another_erases_nothing_of_the_other(home):
    files = [Source(p.name.replace("Hopper", "Collins Lee"), p.content) for p in made.people()]
    job = done("train", files, name="g")
    faces.erase("g", person="Collins")
    assert result(job).changes == ["Added to Collins Lee: 2."]
    faces.enrol(files[2:], faces.EnrolOptions(name="g", person="Moved"))
    faces.erase("g", person="Moved")
    assert files_with(home, "Collins") == []


def test_another_persons_photo_of_the_same_name_and_light_is_not_taken_for_an_enrolled_one():
    def lit_from_one_side(photo, middle, name):
        shade = np.clip((np.arange(512) - middle + 25) / 40, 0.3, 1)[:, None] ** 2
        return made.saved((photo * shade).astype(np.uint8), name)

    train([lit_from_one_side(made.astronaut(), 225, "Collins/1.png")])
    train([lit_from_one_side(made.admiral(), 265, "Hopper/1.png")])
    assert counts() == {"Collins": 1, "Hopper": 1}


def test_a_face_chosen_in_a_photo_is_cut_out_for_a_gallery_of_crops_too():
    train(CROPS[:3], cropped=True)
    faces.enrol(
        made.saved(made.astronaut(), "a.png"),
        faces.EnrolOptions(name="g", person="Collins", at=[225, 115]),
    )
    (photo,) = faces.people("g").people[0].photos
    assert made.opened(editing.picture("g", photo.id)).shape == (176, 176, 3)
    assert not Chip.decode(editing.picture("g", photo.id)).cropped


def test_a_group_is_named_from_the_right_photos_among_sidecars():
    collins, _, hopper, _ = (photo.content for photo in made.people())
    files = [Source("a.jpg", collins), Source("a.jpg.xmp", b""), Source("b.jpg", hopper)]
    album = done("album", files)
    assert (result(album).photos, [face.number for face in result(album).faces]) == (2, [0, 2])
    review.enrol_group(album.id, result(album).faces[1].group, "Hopper", "g")
    assert faces.people("g").people[0].photos[0].file == "b.jpg"


def test_a_gallery_takes_a_newer_version_of_its_base_when_that_is_named():
    starter = models.find("faces", "starter")
    models.save("mine", starter.manifest, starter.files())
    train(made.people(), base="mine")
    models.save(
        "mine", starter.manifest, starter.files() | {"detector.json": b'{"logit_shift": -2}'}
    )
    train(made.people(), base="mine")
    faces.switch("g", "features")
    assert storage.current("g").method.base.detector.logit_shift == -2
