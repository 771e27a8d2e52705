"""k-medoids on ORB descriptors, against `kmedoids` and scikit-learn-extra."""

from timing import data_folder, faster, line, seconds  # isort: skip

import subprocess
import sys
import tempfile
from pathlib import Path

import kmedoids
import numpy as np

from fourlens.documents.algorithms import orb
from fourlens.documents.algorithms.k_medoids import find_medoids
from fourlens.io.pictures import read_picture
from fourlens.io.sources import Source

HERE = Path(__file__).parent
EXTRA = """
import sys, numpy, sklearn_extra.cluster as extra
model = extra.KMedoids(256, metric="precomputed", random_state=0)
print(model.fit(numpy.load(sys.argv[1]).astype("f")).inertia_)
"""


def loss_of_scikit_learn_extra(distances):
    """It does not import with NumPy 2, so it has an environment of its own."""
    environment = HERE / ".sklearn-extra-venv"
    subprocess.run([sys.executable, "-m", "venv", environment], check=True)
    subprocess.run(
        [environment / "bin/pip", "install", "-q", "-r", HERE / "sklearn-extra.txt"], check=True
    )
    with tempfile.NamedTemporaryFile(suffix=".npy") as file:
        np.save(file.name, distances)
        return float(
            subprocess.check_output(
                [environment / "bin/python", "-W", "ignore", "-c", EXTRA, file.name]
            )
        )


paths = sorted((data_folder(__doc__) / "documents/rvl-cdip/test").glob("*/*"))[::10]
bits = np.vstack(
    [orb.describe_keypoints(read_picture(Source.of(path), "L").pixels, 500).bits for path in paths]
)
bits = np.random.default_rng(0).permutation(bits)[:5000]
distances = np.bitwise_count(bits.view("u8")[:, None] ^ bits.view("u8")).sum(axis=2, dtype=np.int32)


def peer(seed=0):
    return kmedoids.fasterpam(distances, 256, random_state=seed, n_cpu=1).loss


what = "k-medoids, 5,000 descriptors, 256 words"
faster(
    what,
    seconds(lambda: find_medoids(bits, 256)),
    "kmedoids, given the distances",
    seconds(peer, 3),
    2,
)
ours, theirs = np.mean(
    [(find_medoids(bits, 256, seed).loss, peer(seed)) for seed in range(3)], axis=0
)
line(f"loss {ours:.0f}; kmedoids {theirs:.0f}", ours / theirs, 1.002, at_most=True)
extra = loss_of_scikit_learn_extra(distances)
line(f"loss {ours:.0f}; scikit-learn-extra {extra:.0f}", ours / extra, 1, at_most=True)
