"""Hair: a studio for trying colours on, and the pages that train and judge a network."""

from dataclasses import replace

from fourlens.hair import api
from fourlens.hair.palette import SHADES
from fourlens.hair.result import Hair
from fourlens.io.encoding import encode_jpeg
from fourlens.training.launcher import can_train_networks
from fourlens.web.common_controls import MEAN_SHIFT, NETWORK
from fourlens.web.declarations import Control, Download, Example, Page, Slider
from fourlens.web.pages import pipeline_blueprint

_TEXTBOOK = ("method", "textbook")
_CONTROLS = {
    "file": Control("Photos and their masks"),
    "colour": Control("Colour", ""),
    "strength": Control("Strength", "Less lets its own colour through.", slider=Slider(0, 1, 0.05)),
    "beard": Control("Beards and moustaches too", ""),
    "head": Control("Only this head", "Counting from the left.", unset="All"),
    "quality": Control(
        "Quality",
        "The best looks again, and closer at small heads.",
        choices={"best": "Best", "fast": "Fast"},
    ),
    "model": Control("Model", ""),
    "method": Control(
        "Method",
        "The textbook's needs a plain background.",
        choices={"network": "A network", "textbook": "Textbook: mean shift and a rule"},
    ),
    "size": Control("Reduce the photo to", "The side of a square, in pixels.", only_with=_TEXTBOOK),
    **{name: replace(control, only_with=_TEXTBOOK) for name, control in MEAN_SHIFT.items()},
    "name": Control("Name", "To save the model under."),
    "base": Control("Go on from", "A model, such as starter.", unset="ImageNet's weights"),
    "backgrounds": Control("Photos without people"),
    **NETWORK,
}


def _draw(hair: Hair) -> dict[str, bytes]:
    small = hair.reduced()
    layers = {"photo": small.photo, "overlay": small.overlay(), "recoloured": small.recoloured()}
    return {name: encode_jpeg(pixels) for name, pixels in layers.items()}


_STUDIO = Page(
    api.SEGMENT,
    "Try a colour",
    "Recolour",
    lead="Try a new hair colour on a photo or a video, or cut the hair out.",
    first_fields=["strength", "beard"],
    left_out=["colour", "clicks", "add", "remove"],
    controls={"file": Control("Photo or video", "For a video, choose the colour first.")},
    draw=_draw,
    downloads=[
        Download("recoloured", "Photo", "recoloured"),
        Download("cutout", "The hair alone, on transparency", "hair"),
        Download("mask", "Mask", "mask"),
        Download("matte", "Mask with soft edges", "matte"),
        Download("overlay", "Photo with the hair marked", "marked"),
        Download("svg", "Outline (SVG)", "outline"),
    ],
    example=Example(
        {"file": ["eileen-collins.jpg"]}, "Eileen Collins, by NASA", {"colour": "burgundy"}
    ),
    live=True,
)
_VIDEO = Page(
    api.VIDEO,
    "Recolour a video",
    "Recolour",
    lead="It keeps its sound.",
    is_tab=False,
    first_fields=["colour", "strength", "beard"],
    controls={"file": Control("Video")},
    downloads=[
        Download("recoloured", "Video", "recoloured"),
        Download("matte", "Video of the mask", "matte"),
    ],
)
_TRAIN = Page(
    api.TRAIN,
    "Train a network",
    "Train",
    lead="Teach it hair like that in your own photos. This takes from minutes to hours.",
    is_tab=can_train_networks(),
    first_fields=["name", "base"],
)
_JUDGE = Page(
    api.EVALUATE,
    "Judge a model",
    "Judge",
    lead="See how closely a model's masks match your own.",
    first_fields=["model"],
)

blueprint = pipeline_blueprint("hair", [_STUDIO, _VIDEO, _TRAIN, _JUDGE], _CONTROLS)
blueprint.context_processor(lambda: {"shades": SHADES})
