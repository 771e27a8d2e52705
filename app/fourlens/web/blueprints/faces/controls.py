"""The options of faces, in people's words."""

from dataclasses import replace

from fourlens.web.common_controls import NETWORK
from fourlens.web.declarations import Control

_TEXTBOOK = ("method", "textbook")
_METHODS = {
    "features": "The built-in network",
    "deep": "dlib's network",
    "textbook": "Textbook: Fisherfaces",
}
_OF_A_GALLERY = {
    "method": Control(
        "Method",
        "dlib's network names the most, once it is downloaded. The textbook's never says “unknown”.",
        choices=_METHODS,
        unset="The strongest that is installed",
    ),
    "cropped": Control("Each picture is already a face", "Then none is looked for."),
    "base": Control("Networks to build on", "The name of some that you trained yourself."),
    "side": Control("Reduce each face to", "The side of a square, in pixels.", only_with=_TEXTBOOK),
    "eigenvectors": Control("Eigenvectors to keep", "", unset="All", only_with=_TEXTBOOK),
    "neighbours": Control("Nearest photos that vote", "", only_with=_TEXTBOOK),
    "ridge": Control("Ridge", "More guards against too few photos.", only_with=_TEXTBOOK),
}
KEPT_BY_A_GALLERY = {
    name: replace(control, unset="As the gallery has it, or the usual")
    for name, control in _OF_A_GALLERY.items()
}
CONTROLS = {
    "file": Control(
        "A folder of photos for each person",
        "Each folder is named after its person. A zip of them will do too.",
    ),
    "model": Control("Gallery", "The people to look among."),
    "name": Control("Gallery", "A new name makes a new gallery."),
    "person": Control("Name", "Enrol people only with their consent."),
    "at": Control("Where the face is", "Across and down, in pixels, for each photo in turn."),
    "move": Control("Take photos from other people", "If they are enrolled under another name."),
    "face_confidence": Control(
        "How sure that it is a face", "Lower finds more faces, and more things that are none."
    ),
    "min_face": Control("Smallest face", "In pixels. Larger is quicker."),
    "stranger_rate": Control(
        "Strangers who may be mistaken",
        "0.01 is one in a hundred. Lower is stricter, and recognises fewer people.",
    ),
    "first_face": Control("Face in the one photo", "Counting from the left."),
    "second_face": Control("Face in the other photo", "Counting from the left."),
    **_OF_A_GALLERY,
    "replace": Control(
        "Start again from these folders",
        "Erases the photos that earlier folders brought. Those added one by one stay.",
    ),
    "train_share": Control("Share to enrol", "Of each person's photos. The rest are tested."),
    "sides": Control("Face sizes to compare", "In pixels, with commas.", only_with=_TEXTBOOK),
    "parts": Control(
        "What to learn",
        "The rest stays as it is.",
        choices={
            "detector": "Finding faces",
            "embedder": "Telling faces apart",
            "calibration": "When to give a name",
        },
        unset="All that the files allow",
    ),
    "fine_tune": Control("Train the existing networks further", "Otherwise they start afresh."),
    "families": Control("Families", "A folder for each, with a folder for each of its people."),
    "scenes": Control("Everyday photos", "They teach it to find faces."),
    "boxes": Control("Where their faces are", "A JSON file that marks every face in those photos."),
    "backgrounds": Control("Photos without people", "They teach it what is no face."),
    **NETWORK,
}
