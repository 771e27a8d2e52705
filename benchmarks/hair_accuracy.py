"""Hair masks against true ones, and regions against people's own segmentations."""

from timing import data_folder  # isort: skip

from collections import defaultdict

import numpy as np
from PIL import Image
from sklearn.metrics import rand_score
from sklearn.metrics.cluster import contingency_matrix

from fourlens import hair, meanshift
from fourlens.hair import face_parts
from fourlens.numeric.metrics import iou

LEAST_HAT = 500  # pixels

root = data_folder(__doc__) / "hair"


def masks(name, **options):
    """Each test photo's path, its mask, and the true one."""
    for path in sorted((root / name / "test/images").iterdir()):
        truth = np.asarray(Image.open(root / name / f"test/masks/{path.stem}.png")) > 0
        yield path, hair.segment(path, hair.SegmentOptions(**options)).mask, truth


def mean_iou(results):
    return f"IoU {np.mean([iou(found, truth) for _, found, truth in results]):.3f}"


def covering(regions, truth):
    """Arbeláez et al., PAMI 2011: each true region's best overlap, weighed by its size."""
    both = contingency_matrix(truth, regions)
    sizes = both.sum(axis=1)
    return np.average(
        (both / (sizes[:, None] + both.sum(axis=0) - both)).max(axis=1), weights=sizes
    )


portraits, hats = list(masks("celeba")), []
for path, found, _ in portraits:
    hat = np.asarray(Image.open(root / f"celeba/test/parts/{path.stem}.png")) == face_parts.HAT
    if hat.sum() > LEAST_HAT:
        hats.append(found[hat].mean())
print(f"CelebAMask-HQ: {mean_iou(portraits)}; {np.mean(hats):.1%} of a hat marked", flush=True)

figaro, styles = list(masks("figaro", beard=True)), defaultdict(list)
for result in figaro:
    styles[result[0].stem.partition("_")[2]].append(result)
print(f"Figaro: {mean_iou(figaro)}; its worst style: {min(map(mean_iou, styles.values()))}")
print("Figaro, fast:", mean_iou(masks("figaro", beard=True, quality="fast")))
print("LFW Part Labels:", mean_iou(masks("lfw-parts", beard=True)), flush=True)
pets = [hair.segment(path).mask.any() for path in (root / "pets/test").iterdir()]
print(f"{sum(pets)} of {len(pets)} cats and dogs are given hair", flush=True)

scores = []
for path in sorted((root / "bsds/test/images").iterdir()):
    regions = meanshift.segment(path).labels.ravel()
    drawn = [np.ravel(Image.open(one)) for one in (root / "bsds/test/segs").glob(f"{path.stem}_*")]
    scores.append(np.mean([(rand_score(one, regions), covering(regions, one)) for one in drawn], 0))
print("Regions on BSDS500: Rand index {:.3f}; covering {:.3f}".format(*np.mean(scores, axis=0)))
