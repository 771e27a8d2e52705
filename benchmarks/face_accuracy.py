"""How well faces are named, compared and grouped, beside OpenCV's Fisherfaces and LBPH.

`deep` is measured where FOURLENS_FACE_WEIGHTS names a folder with dlib's network.
"""

from timing import data_folder  # isort: skip

from contextlib import suppress
from itertools import combinations

import cv2
import numpy as np
from sklearn.metrics import pair_confusion_matrix

from face_sets import central, read_wider
from fourlens import faces
from fourlens.errors import UnusableExamples
from fourlens.faces import dlib_network
from fourlens.faces.detector import find_subject, take_whole
from fourlens.faces.model import Base
from fourlens.io.folders import gather
from fourlens.io.labels import group_by_label
from fourlens.io.pictures import read_picture

DRAWS, ENROLLED = 3, 3
SMALLEST_COMPARED, MOST_FROM_A_PHOTO, MARGIN = 40, 6, 0.3
PEERS = {
    "Fisherfaces": cv2.face.FisherFaceRecognizer.create,
    "LBPH": cv2.face.LBPHFaceRecognizer.create,
}

root = data_folder(__doc__) / "faces"
orl, yale, lfw = (group_by_label(root / name) for name in ("orl", "yale-b", "lfw10"))
embeddings = ["features", "deep"] if dlib_network.is_installed() else ["features"]


def divide(people, count, seed):
    """`count` photos of each to enrol, and the rest to ask about, with whose they are."""
    rng = np.random.default_rng(seed)
    shuffled = {name: [own[n] for n in rng.permutation(len(own))] for name, own in people.items()}
    pairs = [(name, n, photo) for name, own in shuffled.items() for n, photo in enumerate(own)]
    return [
        [(name, p) for name, n, p in pairs if (n < count) == taught] for taught in (True, False)
    ]


def ask(taught, photos, **options):
    """What a new gallery says of each photo's middle face."""
    faces.train(
        [photo for _, photo in taught], faces.TrainOptions(name="m", replace=True, **options)
    )
    asking = faces.IdentifyOptions(model="m")
    return [central(faces.identify(photo, asking).report) for photo in photos]


def first_names(taught, photos, method, cropped):
    if method not in PEERS:
        said = ask(taught, photos, method=method, cropped=cropped)
        return [face and face.candidates[0].label for face in said]
    names, numbers = np.unique([name for name, _ in taught], return_inverse=True)
    peer = PEERS[method]()
    peer.train([grey_face(photo, cropped) for _, photo in taught], numbers)
    return [names[peer.predict(grey_face(photo, cropped))[0]] for photo in photos]


def grey_face(photo, cropped):
    """The peers find no faces, so they are given ours, aligned."""
    picture, seen = take_whole(photo) if cropped else Base.named("starter").detector.find(photo)
    face = (seen and find_subject(seen, picture.size)) or take_whole(photo)[1][0]
    return face.chip.grey((64, 64))


def closed_set(title, people, count, draws, methods):
    for method in methods:
        right = []
        for seed in range(draws):
            taught, tested = divide(people, count, seed)
            truth, photos = zip(*tested, strict=True)
            right += map(
                str.__eq__, truth, map(str, first_names(taught, photos, method, people is not lfw))
            )
        print(f"{title}, {count} photos each, {method}: {np.mean(right):.1%} right", flush=True)


def open_set(title, people, size, strangers, **options):
    """Without `strangers`, they are the people who were not drawn."""
    named, accepted = [], []
    for seed in range(DRAWS):
        drawn = np.random.default_rng(seed).permutation(sorted(people))
        taught, tested = divide({name: people[name] for name in drawn[:size]}, ENROLLED, seed)
        others = strangers or [photo for name in drawn[size:] for photo in people[name]]
        said = ask(taught, [*(photo for _, photo in tested), *others], **options)
        labels = [face and face.label for face in said]
        named += [label == name for label, (name, _) in zip(labels, tested, strict=False)]
        accepted += map(bool, labels[len(tested) :])
    shares = f"{np.mean(named):.1%} named; {np.mean(accepted):.1%} of strangers"
    print(f"{title}, {size} people, {options}: {shares}", flush=True)


def is_match(pair, method):
    with suppress(UnusableExamples):  # a face that cannot be judged matches nobody
        return faces.verify(pair, faces.VerifyOptions(method=method)).report.same_person
    return False


def companions():
    """Pairs of people who are in one photo, each cut out with a margin."""
    for scene in read_wider(root):
        photo = read_picture(scene.source).pixels
        clear = np.flatnonzero(~scene.doubtful & (scene.sizes >= SMALLEST_COMPARED))
        cuts = []
        for face in clear[:MOST_FROM_A_PHOTO]:
            corners = scene.centres[face] + (0.5 + MARGIN) * scene.sides[face] * np.array([-1, 1])
            rows, columns = (
                slice(*part.clip(0).astype(int)) for part in (corners.imag, corners.real)
            )
            cuts.append(photo[rows, columns])
        yield from combinations(cuts, 2)


def pairs(method):
    matched = np.mean([is_match(own[n : n + 2], method) for own in lfw.values() for n in (0, 2)])
    mistaken = np.mean([is_match(pair, method) for pair in companions()])
    print(f"verify, {method}: {matched:.1%} of one person's pairs; {mistaken:.1%} of companions")


def album():
    owners = {photo: name for name in list(lfw)[::4] for photo in lfw[name]}
    photos = list(owners)
    report = faces.album(photos, faces.AlbumOptions()).report
    groups = -1 - np.arange(len(photos))  # each alone, unless its middle face is in a group
    for face in report.faces:
        middle = np.divide(read_picture(photos[face.number]).size, 2)
        if (
            face.group
            and (
                np.abs(middle - face.box[:2] - np.divide(face.box[2:], 2))
                < np.divide(face.box[2:], 2)
            ).all()
        ):
            groups[face.number] = face.group
    (_, mixed), (missed, right) = pair_confusion_matrix(list(owners.values()), groups)
    shares = f"{right / (right + missed):.1%} of one person's pairs grouped"
    print(
        f"album, {embeddings[-1]}: {shares}; {right / (right + mixed):.1%} of grouped pairs right"
    )


closed_set("ORL", orl, 7, DRAWS, ["features", "textbook", *PEERS])
closed_set("ORL", orl, 2, DRAWS, ["features", *PEERS])
closed_set("Yale B", yale, 7, 1, ["features", *PEERS])
closed_set("LFW", lfw, 7, 1, [*embeddings, *PEERS])
open_set("ORL", orl, 20, None, method="features", cropped=True)
for method in embeddings:
    for size in (2, 20):
        open_set(
            "LFW", lfw, size, list(gather(root / "lfw-strangers")), method=method, cropped=False
        )
    pairs(method)
album()
