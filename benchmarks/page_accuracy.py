"""The documents starter on old scans, and models that are taught from a few pages of them."""

from timing import data_folder  # isort: skip

import io

import numpy as np
from PIL import Image, ImageOps

from fourlens import documents
from fourlens.io.labels import group_by_label
from fourlens.io.sources import Source

DRAWS = 5

root = data_folder(__doc__) / "documents"
tobacco = group_by_label(root / "tobacco-sample")
scans = [page for pages in group_by_label(root / "rvl-cdip/test").values() for page in pages]


def judge(pages, **options):
    return documents.evaluate(pages, documents.EvaluateOptions(**options)).report


def teach(pages):
    documents.train(pages, documents.TrainOptions(name="m", method="features", replace=True))


def show(title, report):
    labelled = (
        f"{report.share_labelled:.1%} labelled, {report.accuracy_of_labelled or 0:.1%} of them"
    )
    print(f"{title}: {report.accuracy:.1%} right; {labelled}", flush=True)


def resaved(page, kind):
    """A stand-in for other sources: a turned scan, one at 300 dpi on yellow paper, or a fax."""
    image, file = Image.open(page.content).convert("L"), io.BytesIO()
    if kind == "turned":
        image.rotate(90 * (1 + sum(page.name.encode()) % 3), expand=True).save(file, "TIFF")
    elif kind == "colour scan":
        tinted = ImageOps.colorize(image, (40, 40, 80), (226, 216, 184))
        tinted.resize((image.width * 33 // 10, image.height * 33 // 10)).save(file, "JPEG")
    else:
        coarse = image.resize((round(image.width * 2.24), round(image.height * 1.08)))
        coarse.point(lambda value: 255 * (value > 170), "1").save(
            file, "TIFF", dpi=(204, 98), compression="group4"
        )
    return Source(page.name, file.getvalue())


show("RVL-CDIP, by the picture", judge(scans, text=False))
for kind in ("turned", "colour scan", "fax"):
    show(f"The same, {kind}", judge([resaved(page, kind) for page in scans], text=False))

right, counts = [], []
for seed in range(DRAWS):
    rng = np.random.default_rng(seed)
    shuffled = [[own[n] for n in rng.permutation(len(own))] for own in tobacco.values()]
    teach([page for own in shuffled for page in own[:3]])
    right.append(judge([page for own in shuffled for page in own[3:]], model="m").accuracy)

    drawn = [shuffled[n] for n in rng.permutation(len(shuffled))]
    teach([page for own in drawn[:6] for page in own[:4]])
    known = [page for own in drawn[:6] for page in own[4:]]
    report = judge([*known, *(page for own in drawn[6:] for page in own)], model="m")
    # Counted over all draws, so that one which labels nothing is neither right nor wrong.
    labelled = report.share_labelled * len(known)
    rightly = labelled * (report.accuracy_of_labelled or 0)
    counts.append((report.unknown_share_reviewed, len(known), labelled, rightly))
reviewed, known, labelled, rightly = np.mean(counts, axis=0)
print(f"Tobacco3482, 10 types from 3 pages each: {np.mean(right):.1%} right")
print(
    f"6 types from 4 pages each: {reviewed:.0%} of the others' pages reviewed; "
    f"{labelled / known:.0%} of their own labelled, {rightly / labelled:.0%} of them rightly",
    flush=True,
)
show("RVL-CDIP, with Tesseract's words", judge(scans, text=True))
