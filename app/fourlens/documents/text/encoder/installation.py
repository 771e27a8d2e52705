"""Brings the encoder into the home, from its publisher or from a folder."""

import hashlib
from pathlib import Path

from fourlens.documents.text.encoder import GRAPH, PIECES
from fourlens.errors import NotInstalled
from fourlens.runtime.progress import track
from fourlens.settings import settings
from fourlens.store import home, shared_files

REPOSITORY = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
_WEIGHTS, _TOKENISER = "model.safetensors", "sentencepiece.bpe.model"
_SHA256 = {
    _WEIGHTS: "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    _TOKENISER: "cfc8146abe2a0488e9e2a0c56de7952f7c11ab059eca145a0a727afce0db2865",
}
_CONVERTED = {
    GRAPH: "4a33480d8bdd9abb2e5f28afebb4a0c8c3c3abd814421211c7d691352bed5e43",
    PIECES: _SHA256[_TOKENISER],
}


def install() -> dict[str, str]:
    """The digests of its shared files, which are made unless a training, import or restore brought them."""
    with home.locked("encoder-lock"):
        if all(map(shared_files.is_whole, _CONVERTED.values())):
            return dict(_CONVERTED)
        with home.temporary() as scratch:
            return _convert(settings().text_encoder or _download(scratch))


def _download(folder: Path) -> Path:
    from huggingface_hub import hf_hub_download

    for name in track(list(_SHA256), "Downloading the encoder"):
        try:
            hf_hub_download(REPOSITORY, name, revision=REVISION, local_dir=folder)
        except Exception as error:  # its own errors and its HTTP client's share no narrower base
            raise _missing(f"{name} could not be downloaded from huggingface.co") from error
    return folder


def _convert(folder: Path) -> dict[str, str]:
    from safetensors import safe_open

    from fourlens.documents.text.encoder.conversion import to_onnx  # onnx is slow to import

    for name, expected in _SHA256.items():
        try:
            with (folder / name).open("rb") as file:
                found = hashlib.file_digest(file, "sha256").hexdigest()
        except OSError as error:
            raise _missing(f"{name} cannot be read from FOURLENS_TEXT_ENCODER") from error
        if found != expected:
            raise _missing(f"{name} has another SHA-256 than its publisher's")
    with safe_open(folder / _WEIGHTS, "numpy") as weights:
        files = {GRAPH: to_onnx(weights.get_tensor), PIECES: (folder / _TOKENISER).read_bytes()}
    return {name: shared_files.put(content) for name, content in files.items()}


def _missing(cause: str) -> NotInstalled:
    return NotInstalled(
        f"The sentence encoder is missing: {cause}. Connect once, or set FOURLENS_TEXT_ENCODER to a "
        f"folder with {_WEIGHTS} and {_TOKENISER} from {REPOSITORY}, and train again."
    )
