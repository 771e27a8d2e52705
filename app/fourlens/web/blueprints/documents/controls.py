"""The options of the documents pages, in people's words."""

from dataclasses import replace

from fourlens.core.fields import fields
from fourlens.documents.options import TrainOptions
from fourlens.web.common_controls import NETWORK
from fourlens.web.declarations import Control

_TEXTBOOK, _CNN = ("method", "textbook"), ("method", "cnn")
_LANGUAGE = "Tesseract's codes, such as deu for German, or deu+eng."
_WORDS = "A PDF's own, or else those that Tesseract reads in a scan."

CONTROLS = {
    "file": Control(
        "Documents whose types you know",
        "A folder for each type, named after it; or a zip of those.",
    ),
    "password": Control("Password", "For locked PDFs."),
    "model": Control("Model", ""),
    "text": Control("Read the words", _WORDS, unset="If the model knows words"),
    "language": Control("Language of scans", _LANGUAGE, unset="As the model was taught"),
    "split": Control(
        "Split into documents",
        "For a stack that was scanned into one file.",
        unset="No: a file is one document",
        choices={
            "auto": "Where the content says",
            "separators": "At blank or coded sheets",
            "types": "Where the type changes",
            "separators,types": "At such sheets, and where the type changes",
        },
    ),
    "duplex": Control(
        "Scanned on both sides",
        "Then the blank back of a sheet does not end a document.",
        unset="Work it out",
    ),
    "separator": Control(
        "Type of your separator sheets",
        "One of the model's types, if you taught it your own sheets.",
    ),
    "rename": Control(
        "Name the files",
        "Use {date}, {type} and {name}, which is the file's own. A date that is unsure is left out.",
    ),
    "searchable": Control("Make searchable PDFs", "Upright, and with the words of scans in them."),
    "words": Control(
        "Visual words", "For the methods that describe a page by small shapes: how many."
    ),
    "sample": Control("Spots to find visual words among", "More take longer."),
    "keypoints": Control("Most spots on a page", "", only_with=_TEXTBOOK),
    "threshold": Control(
        "Paper is lighter than", "From 1 for black to 254 for white.", only_with=_TEXTBOOK
    ),
    "opening": Control("Remove specks smaller than", "In pixels a side.", only_with=_TEXTBOOK),
}

COMPARING = {
    "method": Control(
        "Describe pages by",
        "",
        choices={"textbook": "Their corners (textbook)", "codebook": "A dense grid of spots"},
    )
}


def _inherited(name: str, control: Control, default: str = "") -> Control:
    """Left open, it is not sent, and a model keeps its own value."""
    return replace(control, unset=f"As before, or {default or fields(TrainOptions)[name].default}")


TEACHING = {
    "file": Control(
        "Or bring folders", "Each folder becomes a type, or adds to the one of its name."
    ),
    "name": Control("Name of the model", "A new name, or that of a model to add to."),
    "everyday": Control("Ready-made types", "They need no examples."),
    "describe": Control(
        "Your own types", "A line for each, such as “lease: agreement to rent a flat”."
    ),
    "method": Control(
        "Method",
        "Only the first learns from descriptions. The others go page by page, and need examples.",
        unset="As before, or words, meaning and layout",
        choices={
            "content": "Words, meaning and layout",
            "features": "The look of the pages",
            "codebook": "Dense visual words",
            "cnn": "A network of its own (slow)",
            "textbook": "Textbook visual words",
        },
    ),
    "add": Control(
        "These are corrections",
        "A page takes this type whatever it had, and stays even if you start again.",
    ),
    "replace": Control(
        "Start again",
        "The new version goes without earlier examples, descriptions and options. Corrections stay, "
        "and you can roll back.",
    ),
    "drop": Control("Types to forget", "With commas between. Earlier versions keep them."),
    "text": Control("Learn from the words", _WORDS, unset="As before, or as the method does"),
    "language": _inherited("language", Control("Language of scans", _LANGUAGE)),
    "encoder": _inherited(
        "encoder",
        Control(
            "Learn what the words mean",
            "In some fifty languages. With No, nothing is downloaded.",
        ),
        "yes",
    ),
    "precision": _inherited(
        "precision",
        Control("How sure it must be", "At 0.95, 95 in 100 that skip the review should be right."),
    ),
    **{
        name: _inherited(name, CONTROLS[name])
        for name in ("words", "sample", "keypoints", "threshold", "opening")
    },
    "samples": _inherited("samples", replace(NETWORK["samples"], only_with=_CNN), "the default"),
    "patience": _inherited("patience", replace(NETWORK["patience"], only_with=_CNN)),
    "pretrained": _inherited("pretrained", replace(NETWORK["pretrained"], only_with=_CNN), "yes"),
}
