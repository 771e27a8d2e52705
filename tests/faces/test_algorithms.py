import numpy as np
import pytest
from scipy import linalg, signal

import made
from fourlens.faces import TrainOptions, gabor, lda, naming, neighbours, poses
from fourlens.faces.base import unit
from fourlens.faces.matching import Matcher
from fourlens.faces.spaces import Space


@pytest.mark.parametrize("features", [6, 90], ids=["more samples", "more features"])
def test_lda_gives_the_eigenvectors_of_the_definition(features):
    rng = np.random.default_rng(0)
    labels = np.repeat(range(4), [5, 9, 12, 14])
    samples = (rng.normal(size=(4, features))[labels] + rng.normal(size=(40, features))).astype("f")
    groups = [samples[labels == label].astype(float) for label in range(4)]
    within = sum(len(g) / 40 * np.cov(g.T, bias=True) for g in groups)
    between = sum(len(g) / 40 * np.outer(*[g.mean(0) - samples.mean(0)] * 2) for g in groups)
    expected = linalg.eigh(between, within + 0.5 * samples.var(0).mean() * np.eye(features))[1][
        :, :-4:-1
    ].T

    projection, points = lda.fit(samples, labels, ridge=0.5)
    signs = np.sign((projection.axes * expected).sum(axis=1, keepdims=True))
    np.testing.assert_allclose(projection.axes * signs, expected, atol=1e-3)
    np.testing.assert_allclose(points, projection(samples), atol=1e-3)


def test_the_majority_of_the_neighbours_wins_and_the_nearest_breaks_a_tie():
    points, labels = np.array([[0], [2], [2.1], [9]], "f"), np.array([0, 1, 1, 2])
    rankings = [
        np.argsort(-neighbours.vote(np.array([0.5], "f"), points, labels, 3, k)[0]).tolist()
        for k in (1, 2, 3)
    ]
    assert rankings == [[0, 1, 2], [0, 1, 2], [1, 0, 2]]


def test_gabor_features_are_those_of_plain_convolution():
    face = np.random.default_rng(0).integers(256, size=(80, 64), dtype=np.uint8)
    y, x = np.mgrid[-31.5:32, -31.5:32]
    magnitudes = []
    for angle in np.arange(8) * np.pi / 8:
        envelope = np.exp(-(x**2 + y**2) / (2 * (0.72 * 11) ** 2))
        wave = envelope * np.exp(2j * np.pi * (x * np.cos(angle) + y * np.sin(angle)) / 11)
        padded = np.pad(np.log(face + 12.0) - np.log(face + 12.0).mean(), 30, "wrap")
        magnitudes.append(np.abs(signal.fftconvolve(padded, wave, "valid"))[::4, ::4][1:19, 1:15])
    found = gabor.features(face[None]).reshape(4, 8, 18, 14)[3]
    centred = [maps - maps.mean(axis=0) for maps in (found, np.sqrt(magnitudes))]
    assert np.corrcoef(*(maps.ravel() for maps in centred))[0, 1] > 0.95


def test_folded_features_are_the_same_for_a_mirror_image():
    face = made.face(0)[None, :80, :64]
    one, other = (gabor.folded(gabor.features(f))[0] for f in (face, face[..., ::-1]))
    assert np.corrcoef(one, other)[0, 1] > 0.99


@pytest.mark.parametrize("side", [20, 90])
def test_a_crop_follows_the_pose(side):
    rows, columns = np.indices((400, 400), np.float32) + 0.5
    seen = poses.crop(np.dstack([columns, rows]), np.array([210 + 190j, side * 1j]), (21, 21), 20)
    np.testing.assert_allclose(seen[10, [10, 20]], [(210, 190), (210, 190 + side / 2)], atol=0.2)


def test_faces_of_one_photo_are_never_grouped():
    vectors = np.eye(3, dtype="f")[[0, 1, 1, 0, 1, 2, 2]]
    assert naming.grouped(vectors, np.array([0, 0, 1, 2, 3, 4, 4]), np.full(7, 0.25)).tolist() == [
        2,
        1,
        1,
        2,
        1,
        3,
        4,
    ]


@pytest.mark.parametrize("cropped", [False, True])
def test_strangers_stay_unnamed_where_one_rig_makes_everybody_alike(cropped):
    space, rng = (
        Space.new(TrainOptions(name="g", cropped=cropped).model_dump()),
        np.random.default_rng(0),
    )
    length = space.base.strangers.kinds.shape[1]
    # People differ in a few shared ways, so that some pairs are far more alike than the mean pair.
    people = rng.normal(size=(420, 25)) @ rng.normal(size=(25, length)) / 5 + rng.normal(
        size=(420, length)
    )
    photos = unit(
        people[:, None] + 0.5 * rng.normal(size=(420, 4, length)) + 0.5 * rng.normal(size=length)
    )
    photos = np.dstack([photos, np.zeros((420, 4, gabor.LENGTH * cropped))]).astype("f")
    matcher = Matcher(
        space, np.vstack(photos[:20, :3]), np.repeat([f"{n:02}" for n in range(20)], 3)
    )

    named = [matcher.match(photo, 0.01).named for photo in photos[:, 3]]
    assert all(named[:20])
    assert np.mean(named[20:]) <= 0.01
