"""The textbook's LDA against OpenCV's Fisherfaces, and the cost of a large gallery."""

from timing import data_folder, faster, line, seconds  # isort: skip

import cv2
import numpy as np

from fourlens import faces
from fourlens.faces.algorithms import lda, nearest_neighbours
from fourlens.faces.detector import take_whole
from fourlens.io.labels import group_by_label
from fourlens.numeric.vectors import normalise
from fourlens.store import galleries
from fourlens.store.database import transaction
from fourlens.store.examples import Example

root = data_folder(__doc__) / "faces"

orl = [photos[:7] for photos in group_by_label(root / "orl").values()]
greys = [take_whole(photo)[1][0].chip.grey((64, 64)) for photos in orl for photo in photos]
labels, samples = np.repeat(range(len(orl)), 7), np.reshape(greys, (len(greys), -1))
peer = cv2.face.FisherFaceRecognizer.create()
ours, theirs = (
    seconds(lambda: lda.fit(samples, labels, 10), 10),
    seconds(lambda: peer.train(greys, labels), 3),
)
faster("LDA training, ORL at 64²", ours, "Fisherfaces", theirs, 25)

projection, points = lda.fit(samples, labels, 10)
ours = seconds(
    lambda: [
        nearest_neighbours.vote(projection(s.astype("f")), points, labels, len(orl), 1)
        for s in samples
    ]
)
theirs = seconds(lambda: list(map(peer.predict, greys)))
faster("LDA, one prediction", ours / len(greys), "Fisherfaces", theirs / len(greys), 3)

# Large galleries: one real photo, and random vectors as made-up people.
rng, times = np.random.default_rng(0), []
first, probe, added = sorted((root / "lfw-strangers").iterdir())[:3]
for size in (100, 10_000):
    name = f"size {size}"
    faces.enrol(first, faces.EnrolOptions(name=name, person="first"))
    with transaction(write=True) as db:
        (photo,), width = galleries.photos(db, name), galleries.index(db, name)[1].shape[1]
        photos = [
            Example(str(n // 5), f"{n}.jpg", photo.picture + str(n).encode()) for n in range(size)
        ]
        galleries.put(db, name, photos, normalise(rng.normal(size=(size, width))))
        galleries.mark_changed(db, name, 1)
    times.append(seconds(lambda: faces.identify(probe, faces.IdentifyOptions(model=name)), 20))
shown = np.round(np.multiply(times, 1e3), 1)
line(f"identifying among 100 and 10,000 photos: {shown} ms", times[1] / times[0], 2, True)
adding = seconds(lambda: faces.enrol(added, faces.EnrolOptions(name=name, person="new")), 3)
line(f"adding a photo to 10,000: {adding:.2f} s, against 1", adding, 1, True)
