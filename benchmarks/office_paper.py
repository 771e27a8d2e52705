"""Today's paper: accuracy beside paperless-ngx's recipe, as files, scans and photos, and its cost."""

from timing import data_folder, line, seconds  # isort: skip

import io
import json
import time
import warnings
import zlib
from itertools import pairwise

import cv2
import numpy as np
import pypdfium2
from PIL import Image
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline

from fourlens import documents
from fourlens.documents.text import ocr
from fourlens.io.labels import group_by_label
from fourlens.io.sources import Source

root = data_folder(__doc__) / "documents/modern"
train, test = group_by_label(root / "train"), group_by_label(root / "test")
lines = json.loads((root / "descriptions.json").read_text())
files = [(label, source) for label, sources in test.items() for source in sources]
DRAWS, EACH = 3, 3

recognise, readings = ocr.recognise, {}


def remembered(page, *options):
    """Several models see each scan, and Tesseract would read it the same each time."""
    key = zlib.crc32(np.ascontiguousarray(page))
    return readings.get(key) or readings.setdefault(key, recognise(page, *options))


def draw(seed):
    rng = np.random.default_rng(seed)
    return {k: [v[n] for n in rng.permutation(len(v))[:EACH]] for k, v in train.items()}


def teach(name, examples, described=(), **options):
    describe = [f"{label}: {lines[label]}" for label in described]
    sources = [source for sources in examples.values() for source in sources]
    documents.train(sources, documents.TrainOptions(name=name, describe=describe, **options))
    return name


def ask(model, source, **options):
    return documents.classify(source, documents.ClassifyOptions(model=model, **options))


def score(what, models, files):
    answers = [(label, ask(model, source).report) for model in models for label, source in files]
    right = np.array([[c.label for c in a.candidates[:1]] == [label] for label, a in answers])
    labelled = np.array([answer.label is not None for _, answer in answers])
    shares = right.mean(), labelled.mean(), right[labelled].mean()
    print(
        "{}: {:.1%} right; {:.1%} labelled, {:.1%} of them rightly".format(what, *shares),
        flush=True,
    )


def pages_of(source, dpi):
    with pypdfium2.PdfDocument(source.content) as pdf:
        for page in pdf:
            scale = dpi * 11 / max(page.get_size())
            yield np.array(page.render(scale, grayscale=True).to_pil())


def as_scan(source):
    """At 200 dpi, a little crooked, blurred, noisy and compressed, on greyish paper."""
    rng, scans = np.random.default_rng(zlib.crc32(source.name.encode())), []
    for page in pages_of(source, 200):
        turn = cv2.getRotationMatrix2D(np.divide(page.shape[::-1], 2), rng.normal(0, 0.8), 1)
        page = cv2.GaussianBlur(
            cv2.warpAffine(page, turn, page.shape[::-1], borderValue=255), (0, 0), 0.8
        )
        noisy = 25 + 0.85 * page + 8 * rng.standard_normal(page.shape, np.float32)
        scans.append(Image.fromarray(noisy.clip(0, 255).astype(np.uint8)))
    scans[0].save(
        file := io.BytesIO(),
        "PDF",
        save_all=True,
        append_images=scans[1:],
        resolution=200,
        quality=70,
    )
    return Source(source.name, file.getvalue())


def as_photo(source):
    """The first page on a grainy desk, in perspective and lit from one side."""
    rng, page = np.random.default_rng(zlib.crc32(source.name.encode())), next(pages_of(source, 200))
    square, size = (
        np.float32([[0, 0], [1, 0], [1, 1], [0, 1]]),
        np.int32(np.multiply(page.shape[::-1], 1.3)),
    )
    corners = (0.12 + 0.76 * square + rng.normal(0, 0.035, (4, 2))) * size
    matrix = cv2.getPerspectiveTransform(np.float32(square * page.shape[::-1]), np.float32(corners))
    desk = cv2.resize(rng.normal(rng.uniform(50, 170), 15, (4, 90)), size)
    photo = cv2.warpPerspective(
        40 + 0.75 * page, matrix, size, desk, borderMode=cv2.BORDER_TRANSPARENT
    )
    lit = photo * np.linspace(0.65, 1, size[0]) + rng.normal(0, 3, photo.shape)
    return Source("photo.jpg", cv2.imencode(".jpg", lit.clip(0, 255).astype(np.uint8))[1].tobytes())


def cut_stacks(what, files):
    """Ten documents to a stack, of which a third follow one of their own type."""
    runs = np.array_split(np.arange(len(files)), len(files) * 2 // 3)
    order = np.concatenate([runs[n] for n in np.random.default_rng(0).permutation(len(runs))])
    found, true, sure = set(), set(), set()
    for number, some in enumerate(np.array_split(order, len(order) // 10)):
        stack, ends = pypdfium2.PdfDocument.new(), [0]
        for n in some:
            stack.import_pages(pypdfium2.PdfDocument(files[n][1].content))
            ends.append(len(stack))
        stack.save(file := io.BytesIO())
        true |= {(number, start + 1, end) for start, end in pairwise(ends)}
        for part in ask("starter", file.getvalue(), split="auto").report.documents:
            found.add(span := (number, part.first_page, part.last_page))
            sure |= set() if part.review == "split" else {span}
    ours, theirs = ({span[:2] for span in spans if span[1] > 1} for spans in (found, true))
    print(
        f"{what}: F1 of the cuts {2 * len(ours & theirs) / (len(ours) + len(theirs)):.3f}; "
        f"{len(found & true) / len(true):.1%} of documents whole; {1 - len(sure) / len(found):.1%} "
        f"in doubt, and {len(sure & true) / len(sure):.1%} of the rest whole",
        flush=True,
    )


def paperless(examples):
    """Its recipe, without stemming, on the same words that fourlens reads."""
    counts = CountVectorizer(ngram_range=(1, 2), min_df=0.01)
    pairs = [(ask("starter", s).text(), label) for label, own in examples.items() for s in own]
    with warnings.catch_warnings(action="ignore"):
        return make_pipeline(counts, MLPClassifier(tol=0.01, random_state=0)).fit(
            *zip(*pairs, strict=True)
        )


def with_pdfium(source):
    with pypdfium2.PdfDocument(source.content) as pdf:
        for page in pdf:
            page.get_textpage().get_text_bounded()
            page.render(1000 / max(page.get_size()), grayscale=True)


ocr.recognise = remembered
draws = [draw(seed) for seed in range(DRAWS)]
plain = [teach(f"plain{n}", examples) for n, examples in enumerate(draws)]
told = [teach(f"told{n}", examples, lines) for n, examples in enumerate(draws)]
bare, offline = teach("bare", {}, lines), teach("offline", draws[0], lines, encoder=False)

answers = [ask(offline, source).report for _, source in files]
born_digital = [
    s for (_, s), a in zip(files, answers, strict=True) if all(p.read != "ocr" for p in a.pages)
]
count = sum(len(pypdfium2.PdfDocument(source.content)) for source in born_digital)
reading, typing, encoding = (
    1e3 * seconds(lambda: [work(source) for source in born_digital], 3, time.perf_counter) / count
    for work in (with_pdfium, lambda s: ask(offline, s), lambda s: ask(told[0], s))
)
line(
    f"a born-digital page: {typing:.1f} ms; PDFium alone: {reading:.1f} ms",
    typing / reading,
    2,
    at_most=True,
)
line(f"with the encoder: {encoding:.1f} ms, against 100", encoding / 100, 1, at_most=True)

texts = [ask("starter", source).text() for _, source in files]
peer = [paperless(examples).predict(texts) == [label for label, _ in files] for examples in draws]
print(f"paperless-ngx's recipe, {EACH} of each: {np.mean(peer):.1%} right", flush=True)
score("examples and lines, without the encoder", [offline], files)

passed = []
for fold in range(4):
    untaught = sorted(lines)[fold::4]
    taught = {
        label: sources for label, sources in draws[fold % DRAWS].items() if label not in untaught
    }
    model = teach(f"part{fold}", taught, taught)
    passed += [ask(model, s).report.label is not None for label, s in files if label in untaught]
print(f"documents of untaught types that skip review: {np.mean(passed):.1%}", flush=True)
passed = []
for fold in range(4):
    known = sorted(lines)[fold::4]
    model = teach(f"few{fold}", {known[0]: train[known[0]][:1]}, known)
    passed += [ask(model, s).report.label is not None for label, s in files if label not in known]
print(f"the same with three or four lines and one example: {np.mean(passed):.1%}", flush=True)

for kind, versions in (("files", files), ("scans", [(label, as_scan(s)) for label, s in files])):
    score(f"{kind}, {EACH} of each", plain, versions)
    score(f"{kind}, {EACH} of each and lines", told, versions)
    score(f"{kind}, lines alone", [bare], versions)
    cut_stacks(f"{kind}, stacks", versions)
score("phone photos of first pages", told, [(label, as_photo(s)) for label, s in files[::2]])

ocr.recognise, calls = lambda *given: calls.append(1) or recognise(*given), []
result = ask(told[0], as_scan(files[0][1]), split="auto")
result.text(), result.searchable_pdf(), result.preview()
line(
    "runs of Tesseract for each page, with every output",
    len(calls) / len(result.report.pages),
    1,
    at_most=True,
)
