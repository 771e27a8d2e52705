"""Work that came over REST, or took too long for a request, has a page too."""

import pytest

import made
from fourlens import faces
from fourlens.store import keys
from fourlens.web.app import create_app
from worked import done

PHOTOS = made.people()


@pytest.mark.parametrize("scope", ["full", "predict"])
def test_each_finished_job_shows_its_answer(scope):
    faces.train(PHOTOS, faces.TrainOptions(name="g"))
    answers = {
        "1 face": done("detect", PHOTOS[:1], ["annotated"]),
        ">Hopper<": done("identify", PHOTOS[2:3], model="g"),
        "The same person": done("verify", PHOTOS[:2]),
        "Collins": done("album", PHOTOS, model="g"),
        "Enrolled 1 photo in g": done("enrol", PHOTOS[:1], name="g", person="Collins"),
    }
    headers = {"Authorization": f"Bearer {keys.create('app', scope)}"}
    client = create_app(background=False).test_client()
    for answer, job in answers.items():
        assert answer in client.get(f"/jobs/{job.id}", headers=headers, follow_redirects=True).text
