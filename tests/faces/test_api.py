import zipfile

import cv2
import numpy as np
import pytest

import made
from fourlens import faces
from fourlens.errors import InvalidOption, NotFound, NotInstalled, UnusableExamples
from fourlens.faces import dlib_network
from fourlens.faces.galleries import storage
from fourlens.store import galleries, models
from fourlens.store.database import transaction

COLLINS, HOPPER = made.astronaut(), made.admiral()
BOTH = np.hstack([made.reshot(COLLINS, 9), made.reshot(HOPPER, 9)])


def photo(pixels, name="photo.jpg"):
    return made.saved(pixels, name, quality=92)


def enrol(pixels, person, **options):
    return faces.enrol(photo(pixels), faces.EnrolOptions(name="g", person=person, **options)).report


def identify(pixels):
    return faces.identify(photo(pixels), faces.IdentifyOptions(model="g")).report.faces


def names(pixels):
    return [face.label for face in identify(pixels)]


@pytest.mark.parametrize("tilt", [-20, 0, 20])
def test_a_face_is_found_with_its_tilt(tilt):
    upright = faces.detect(photo(COLLINS)).report.faces[0].tilt
    turned = cv2.warpAffine(COLLINS, cv2.getRotationMatrix2D((225, 115), -tilt, 1), (512, 512))
    (face,) = faces.detect(photo(turned)).report.faces
    x, y, width, height = face.box
    assert (x + width / 2, y + height / 2, width) == pytest.approx((225, 115, 100), abs=15)
    assert face.tilt - upright == pytest.approx(tilt, abs=4)


def test_the_back_row_of_a_24_megapixel_photo_is_found_unless_only_large_faces_are_wanted():
    crowd = np.full((4000, 6000, 3), 120, np.uint8)
    for row, side in enumerate((80, 115, 260, 560)):  # faces from 35 pixels up
        head = cv2.resize(COLLINS[10:240, 110:340], (side, side), interpolation=cv2.INTER_AREA)
        for left in range(0, 6000, 600):
            crowd[900 * row :, left:][:side, :side] = head
    file = photo(crowd)
    assert len(faces.detect(file).report.faces) == 40
    large = faces.detect(file, faces.DetectOptions(min_face=200)).report.faces
    assert [round(face.box[1] / 900) for face in large] == [3] * 10


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_print_that_lies_any_way_up_is_found_and_named(turns):
    enrol(COLLINS, "Collins")
    marked = np.zeros(COLLINS.shape[:2])
    marked[115, 225] = 1
    (face,) = identify(np.rot90(COLLINS, turns))
    x, y, width, height = face.box
    assert (y + height / 2, x + width / 2) == pytest.approx(
        np.argwhere(np.rot90(marked, turns))[0], abs=15
    )
    assert (face.tilt + 90 * turns + 180) % 360 - 180 == pytest.approx(0, abs=10)
    assert face.label == "Collins"


@pytest.mark.parametrize("pixels", [np.zeros((1, 1, 3), "B"), made.page("table")])
def test_no_face_is_an_empty_list(pixels):
    enrol(COLLINS, "Collins")
    assert identify(pixels) == []
    with pytest.raises(UnusableExamples, match=r"photo\.jpg shows no face"):
        enrol(pixels, "Nobody")


def test_one_photo_of_one_person_is_enough_and_strangers_are_unknown():
    enrol(COLLINS, "アイリーン <b>")
    known, stranger = identify(BOTH)
    assert (known.label, known.best_photo.file) == ("アイリーン <b>", "photo.jpg")
    assert (stranger.label, stranger.reason) == (None, "no match")


def test_a_name_is_given_once_and_not_to_a_face_that_cannot_be_judged():
    enrol(COLLINS, "Collins")
    tiny = np.pad(
        cv2.resize(COLLINS, (124, 124), interpolation=cv2.INTER_AREA), ((0, 388), (0, 0), (0, 0))
    )
    found = identify(
        np.hstack(
            [
                cv2.GaussianBlur(COLLINS, (0, 0), 1),
                COLLINS,
                tiny,
                cv2.GaussianBlur(COLLINS, (0, 0), 4),
            ]
        )
    )
    assert [face.reason for face in found] == [
        "named elsewhere in the photo",
        None,
        "too small",
        "too blurred",
    ]


def test_an_unclear_photo_is_reported_until_a_face_is_chosen():
    twins = np.hstack([COLLINS[:, :450], COLLINS[:, 449::-1]])
    with pytest.raises(UnusableExamples, match="shows 2 faces, and none stands out"):
        enrol(twins, "Collins")
    enrol(BOTH, "Hopper", at=[770, 220])
    assert names(BOTH) == [None, "Hopper"]


def test_changes_count_on_the_next_request():
    faces.train(made.people(), faces.TrainOptions(name="g"))
    assert names(BOTH) == ["Collins", "Hopper"]
    faces.rename("g", "Eileen", person="Collins")
    assert names(BOTH) == ["Eileen", "Hopper"]
    faces.erase("g", person="Eileen")
    assert names(BOTH) == [None, "Hopper"]
    faces.rename("g", "Grace", photo=faces.people("g").people[0].photos[0].id)
    faces.rename("g", "Grace", person="Hopper")
    assert [(p.name, len(p.photos)) for p in faces.people("g").people] == [("Grace", 2)]
    faces.erase("g", person="Grace")
    assert names(BOTH) == [None, None]
    with pytest.raises(NotFound, match="no person 'Grace'"):
        faces.erase("g", person="Grace")


def test_training_again_keeps_those_who_were_added_by_hand():
    enrol(COLLINS, "Eileen")
    faces.train(made.people()[2:], faces.TrainOptions(name="g"))
    assert names(BOTH) == ["Eileen", "Hopper"]


def test_enrolment_warns_of_wrong_photos_and_copies():
    files = [
        *made.people(3),
        photo(made.reshot(HOPPER, 7), "Collins/wrong.jpg"),
        photo(HOPPER, "Hopper/a.jpg"),
    ]
    files += [
        photo(HOPPER, "Hopper/b.jpg"),
        made.saved(HOPPER, "Hopper/c.png"),
        photo(COLLINS * 0, "Nobody/a.jpg"),
    ]
    report = faces.train(files, faces.TrainOptions(name="g")).report
    assert {
        "Collins/wrong.jpg looks more like Hopper.",
        "Hopper/c.png is nearly a copy of a.jpg.",
    } <= set(report.warnings)
    assert [line.split()[0] for line in report.skipped] == [
        "Hopper/b.jpg",
        "Nobody/a.jpg",
        "Nobody",
    ]
    assert any(
        "Collins and Double look alike" in line
        for line in enrol(made.reshot(COLLINS, 5), "Double").warnings
    )


@pytest.mark.parametrize("method", ["features", "textbook"])
@pytest.mark.parametrize("others", [1, 3])
def test_an_erased_person_is_nowhere_in_the_home(home, method, others):
    faces.train(made.faces(others + 1), faces.TrainOptions(name="g", cropped=True, method=method))
    with transaction() as db:
        photos, vectors = galleries.photos(db, "g")[:4], galleries.index(db, "g")[1][:4]
    traces = [
        b"person 0",
        *(one.picture[100:140] for one in photos),
        *(v.tobytes()[:12] for v in vectors),
    ]
    traces += (
        [models.find("faces", "g").arrays("fisherfaces.npz")["axes"].tobytes()[:40]]
        if method == "textbook"
        else []
    )

    def left():
        contents = [path.read_bytes() for path in home.rglob("*") if path.is_file()]
        return sum(any(trace in content for content in contents) for trace in traces)

    assert left() >= len(traces) - 2  # a value may lie across two of SQLite's pages
    faces.erase("g", person="person 0")
    assert left() == 0
    assert len(models.versions("faces", "g")) == 1
    assert identify(made.face(1, 9))[0].candidates[0].label == "person 1"


def test_a_gallery_outlives_a_change_of_starter(monkeypatch, tmp_path):
    enrol(COLLINS, "Collins")
    before = identify(BOTH)
    monkeypatch.setattr(models, "STARTERS", tmp_path)
    models._built.cache_clear()
    storage._loaded.cache_clear()
    assert identify(BOTH) == before


def test_two_photos_are_verified():
    pairs = ((COLLINS, made.reshot(COLLINS, 3)), (COLLINS, HOPPER))
    assert [faces.verify(list(map(photo, pair))).report.same_person for pair in pairs] == [
        True,
        False,
    ]


def test_verifying_needs_to_know_which_of_several_faces():
    photos = [photo(np.hstack([COLLINS[:, :450], COLLINS[:, 449::-1]])), photo(BOTH)]
    with pytest.raises(UnusableExamples, match="say which with `first_face`"):
        faces.verify(photos)
    with pytest.raises(UnusableExamples, match="has no face 3"):
        faces.verify(photos, faces.VerifyOptions(first_face=3))
    for number, is_same in ((1, True), (2, False)):
        report = faces.verify(photos, faces.VerifyOptions(first_face=1, second_face=number)).report
        assert (report.same_person, report.faces[1]) == (is_same, report.seen[1][number - 1])


def test_an_album_names_the_known_and_groups_the_rest():
    enrol(COLLINS, "Collins")
    files = [
        photo(BOTH, "both.jpg"),
        photo(HOPPER, "one.jpg"),
        photo(made.page("table"), "page.jpg"),
    ]
    report = faces.album(files, faces.AlbumOptions(model="g")).report
    rows = [(row["file"], row.get("label"), row.get("group")) for row in report.rows()]
    assert rows == [
        ("both.jpg", "Collins", None),
        ("both.jpg", None, 1),
        ("one.jpg", None, 1),
        ("page.jpg", None, None),
    ]


def test_a_shoebox_is_grouped_with_nobody_enrolled():
    report = faces.album([*made.people(3)[:5], photo(BOTH, "both.jpg")]).report
    assert [face.group for face in report.faces] == [1, 1, 1, 2, 2, 1, 2]


def test_names_reach_sidecars_and_leave_them_with_their_person(cli, tmp_path):
    enrol(COLLINS, "Collins")
    album = made.written([photo(BOTH, "a/both.jpg")], tmp_path / "album")
    before = (album / "a/both.jpg").read_bytes()
    cli("faces", "tag", album, "--model", "g")
    assert b"Collins" in (album / "a/both.jpg.xmp").read_bytes()
    cli("faces", "album", album, "--model", "g", "--out", tmp_path / "sidecars.zip")
    with zipfile.ZipFile(tmp_path / "sidecars.zip") as archive:
        assert [b"Collins" in archive.read(name) for name in archive.namelist()] == [True]
    faces.erase("g", person="Collins")
    assert "written: 1" in cli("faces", "tag", album, "--model", "g").output
    assert b"Collins" not in (album / "a/both.jpg.xmp").read_bytes()
    assert (album / "a/both.jpg").read_bytes() == before


def test_the_textbook_report():
    judged = faces.evaluate(
        made.faces(6, 10), faces.EvaluateOptions(method="textbook", cropped=True)
    )
    report = judged.report
    assert (report.train_shape, report.test_shape, report.accuracy, len(report.verdicts)) == (
        (42, 5),
        (18, 5),
        1,
        18,
    )
    assert {
        side: (list(curve), curve[5]) for side, curve in report.by_eigenvectors.items()
    } == dict.fromkeys((40, 64, 96), ([1, 2, 3, 4, 5], 1))
    assert b"96 \xc3\x97 96" in judged.chart()
    assert judged.fisherfaces().shape[1] == 5 * 140


def test_ranks_count_how_far_down_the_right_person_is():
    """Two people are given one face, so each of their test photos may rank the other first."""
    twins = [made.saved(made.face(0, 10 + n), f"twin/{n}.png") for n in range(8)]
    options = faces.EvaluateOptions(cropped=True, method="textbook", train_share=0.5, sides=[])
    ranks = faces.evaluate([*made.faces(12, 8), *twins], options).report.rank_accuracy
    assert (len(ranks), ranks[0] < 1, ranks[1]) == (10, True, 1)


def test_a_mislabelled_photo_is_shown_beside_its_match():
    files = [
        *made.faces(4, 2),
        made.saved(made.face(0, 7), "odd/a.png"),
        made.saved(made.face(1, 7), "odd/b.png"),
    ]
    judged = faces.evaluate(files, faces.EvaluateOptions(cropped=True))
    assert "odd" in [verdict.person for verdict in judged.report.verdicts if not verdict.correct]
    ranks = judged.report.rank_accuracy
    assert ranks[0] == judged.report.accuracy < ranks[-1]
    assert ranks == sorted(ranks)
    assert len(judged.confused) == sum(not verdict.correct for verdict in judged.report.verdicts)


def test_the_starter_knows_nobody_and_deep_says_what_it_needs():
    with pytest.raises(InvalidOption, match="knows nobody"):
        faces.identify(photo(COLLINS), faces.IdentifyOptions(model="starter"))
    assert not dlib_network.is_installed()
    with pytest.raises(NotInstalled, match="FOURLENS_FACE_WEIGHTS"):
        faces.train(made.people(), faces.TrainOptions(name="g", method="deep"))
