"""A multilingual sentence encoder: texts that mean much the same get vectors that are alike."""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from fourlens.numeric.arrays import Floats
from fourlens.numeric.inference import Network
from fourlens.store import shared_files

GRAPH, PIECES = "encoder.onnx", "pieces.model"

_MOST_TOKENS = 128  # as it was trained
_ENOUGH_LETTERS = 12 * _MOST_TOKENS  # so that the rest of a long page is not cut into pieces
_START, _END, _UNKNOWN = 0, 2, 3  # XLM-R's numbers; its others are SentencePiece's plus one


class Encoder:
    def __init__(self, graph: bytes, pieces: bytes) -> None:
        from sentencepiece import SentencePieceProcessor

        self._network = Network(graph)
        self._tokeniser = SentencePieceProcessor(model_proto=pieces)

    def __call__(self, text: str) -> Floats:
        """`(384,)`, of unit length, from the start of the text."""
        start = " ".join(text.split())[:_ENOUGH_LETTERS].encode(errors="replace")
        pieces = self._tokeniser.encode(start)[: _MOST_TOKENS - 2]
        tokens = [_START, *(piece + 1 if piece else _UNKNOWN for piece in pieces), _END]
        embedding = self._network(np.array(tokens))["embedding"]
        return np.asarray(embedding / np.linalg.norm(embedding))


def load_encoder(digests: Mapping[str, str]) -> Encoder:
    """From a manifest's `shared` files. All the models that use it share one in memory too."""
    return _load(digests[GRAPH], digests[PIECES])


@lru_cache(maxsize=1)
def _load(graph: str, pieces: str) -> Encoder:
    return Encoder(shared_files.read(graph), shared_files.read(pieces))
