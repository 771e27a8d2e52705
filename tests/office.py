"""Born-digital office paper, and what scanners and phones make of it."""

import io
import textwrap

import cv2
import numpy as np
import pikepdf
import pypdfium2
from PIL import Image

import made
from fourlens.io.sources import Source

PHRASES = {
    "invoice": "Invoice number|Amount due|Unit price and quantity|Total including tax|Payment within "
    "thirty days|Please remit to our bank account|Subtotal|Billing address",
    "lease": "The tenant shall pay the rent monthly|The landlord lets the premises|The deposit is held "
    "for the term|Either party may give notice|This agreement binds the parties|No subletting",
    "recipe": "Preheat the oven|Whisk the eggs with the sugar|Fold in the flour and butter|Bake until "
    "golden|Season with salt and pepper|Serves four|Leave the dough to rise",
    "forecast": "Rain spreads from the west|Winds will strengthen overnight|Sunny spells and showers|"
    "Frost is likely inland|Highs near twelve degrees|Fog clears by noon",
}


def lines_of(kind, seed=0, count=10):
    rng = np.random.default_rng(seed)
    return textwrap.wrap(". ".join(rng.choice(PHRASES[kind].split("|"), 2 * count)) + ".", 70)[
        :count
    ]


def pdf(*pages, name="paper.pdf", rotate=0, encryption=None):
    """Each page is lines of text. A line may be `(y, text)`, in points from the bottom."""
    document = pikepdf.new()
    font = pikepdf.Dictionary(
        Type=pikepdf.Name.Font, Subtype=pikepdf.Name.Type1, BaseFont=pikepdf.Name.Helvetica
    )
    for lines in pages:
        page = document.add_blank_page()
        placed = [at if isinstance(at, tuple) else (660 - 20 * n, at) for n, at in enumerate(lines)]
        shown = (
            b"BT /F 13 Tf 72 %d Td %b Tj ET" % (y, pikepdf.String(t).unparse()) for y, t in placed
        )
        page.Contents = document.make_stream(b"\n".join(shown))
        page.Resources, page.Rotate = pikepdf.Dictionary(Font=pikepdf.Dictionary(F=font)), rotate
    document.save(file := io.BytesIO(), encryption=encryption, deterministic_id=not encryption)
    return Source(name, file.getvalue())


def paper(kind, seed=0, name=None):
    return pdf(lines_of(kind, seed), name=name or f"{kind}/{seed}.pdf")


def papers(kinds=("invoice", "lease", "recipe"), each=3):
    return [paper(kind, seed) for kind in kinds for seed in range(each)]


def drawn(source, index=0, scale=2, password=None):
    with pypdfium2.PdfDocument(source.content, password) as document:
        return np.array(document[index].render(scale, grayscale=True).to_pil())


def scan(source, name="scan.png", turns=0, **options):
    return made.saved(Image.fromarray(np.rot90(drawn(source), turns)), name, **options)


def text_in(content, password=None):
    with pypdfium2.PdfDocument(content, password) as document:
        return [page.get_textpage().get_text_bounded() for page in document]


def photographed(page, corners, desk=110, size=(1500, 2000), seed=0):
    """On a grainy desk, in perspective and lit from one side. `corners` are shares of the photo."""
    rng = np.random.default_rng(seed)
    grain = cv2.resize(rng.normal(desk, 12, (4, 90)), size, interpolation=cv2.INTER_CUBIC)
    frame = np.float32([[0, 0], [1, 0], [1, 1], [0, 1]]) * page.shape[::-1]
    matrix = cv2.getPerspectiveTransform(np.float32(frame), np.float32(np.multiply(corners, size)))
    inked = np.interp(page, [0, 255], [45, 230])
    photo = cv2.warpPerspective(inked, matrix, size, grain, borderMode=cv2.BORDER_TRANSPARENT)
    lit = photo * np.linspace(0.7, 1, size[0]) + rng.normal(0, 2, photo.shape)
    return lit.clip(0, 255).astype(np.uint8)
