"""The figures that no `evaluate` command gives: empty masks, strangers and unseen types."""

from timing import data_folder  # isort: skip

import io

import numpy as np
from PIL import Image, ImageOps

from fourlens import documents, faces, hair
from fourlens.io.labels import group_by_label
from fourlens.io.sources import Source

root = data_folder(__doc__)


with_hair = [
    path.stem
    for path in sorted((root / "hair/bsds/test/images").iterdir())
    if hair.segment(path).mask.any()
]
print("BSDS test photos whose hair mask is not empty:", *with_hair, flush=True)

orl, named, accepted = group_by_label(root / "faces/orl"), [], []
for seed in range(5):
    order = np.random.default_rng(seed).permutation(sorted(orl))
    faces.train(
        [photo for person in order[:20] for photo in orl[person][:3]],
        faces.TrainOptions(name="m", cropped=True, replace=True),
    )
    said = {
        person: [
            faces.identify(p, faces.IdentifyOptions(model="m")).report.faces[0].label
            for p in orl[person]
        ]
        for person in order
    }
    named += [label == person for person in order[:20] for label in said[person][3:]]
    accepted += [label is not None for person in order[20:] for label in said[person]]
print(
    f"ORL, 20 × 3 enrolled: {np.mean(named):.1%} named; strangers: {np.mean(accepted):.2%}",
    flush=True,
)

tobacco, shares = group_by_label(root / "documents/tobacco-sample"), []
for seed in range(10):
    known = np.random.default_rng(seed).permutation(sorted(tobacco))[:6]
    documents.train(
        [page for kind in known for page in tobacco[kind][:4]],
        documents.TrainOptions(name="m", method="features", replace=True),
    )
    tests = [page for kind, pages in tobacco.items() for page in pages[4 * (kind in known) :]]
    report = documents.evaluate(tests, documents.EvaluateOptions(model="m")).report
    shares.append(
        (report.unknown_share_reviewed, report.share_labelled, report.accuracy_of_labelled or 1)
    )
print(
    "Tobacco, 6 × 4: unseen types reviewed {:.0%}; known ones labelled {:.0%}, rightly {:.0%}".format(
        *np.mean(shares, axis=0)
    )
)


def resaved(page, kind):
    """A stand-in for other sources: a 300 dpi scan on yellow paper, or a fax at 204 × 98 dpi."""
    image, file = Image.open(page.content).convert("L"), io.BytesIO()
    if kind == "colour scan":
        tinted = ImageOps.colorize(image, (40, 40, 80), (226, 216, 184))
        tinted.resize((image.width * 33 // 10, image.height * 33 // 10)).save(file, "JPEG")
    else:
        coarse = image.resize((round(image.width * 2.24), round(image.height * 1.08)))
        coarse.point(lambda value: 255 * (value > 170), "1").save(
            file, "TIFF", dpi=(204, 98), compression="group4"
        )
    return Source(page.name, file.getvalue())


some = [
    page
    for pages in group_by_label(root / "documents/rvl-cdip/test").values()
    for page in pages[::2]
]
by_picture = documents.EvaluateOptions(text=False)
for kind in ("as it is", "colour scan", "fax"):
    pages = some if kind == "as it is" else [resaved(page, kind) for page in some]
    print(
        f"half of rvl-cdip/test, {kind}: {documents.evaluate(pages, by_picture).report.accuracy:.1%}",
        flush=True,
    )
