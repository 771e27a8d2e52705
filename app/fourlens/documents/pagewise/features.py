"""The numbers that a page is classified by: its visual words, and perhaps a network's embedding."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fourlens.documents.algorithms.bag_of_words import Codebook
from fourlens.documents.algorithms.ls_svm import Block
from fourlens.documents.scans.orientation import OrientedPage, orient
from fourlens.io.encoding import decode_grey
from fourlens.numeric.arrays import Floats
from fourlens.numeric.inference import Network
from fourlens.runtime.progress import track
from fourlens.runtime.threads import parallel_map
from fourlens.store.examples import Example

_TINY = np.float32(1e-6)  # keeps a division from being by zero


@dataclass(frozen=True)
class PageFeatures:
    """Of one page, or with a row for each of several."""

    values: Floats
    blocks: list[Block]
    """What `values` is made of."""
    logits: Floats
    """The network's, for the types that it was trained on. Empty without one."""


@dataclass(frozen=True)
class FeatureExtractor:
    codebook: Codebook
    graph: bytes | None = None
    """The network. A model keeps its own copy, so that a new starter changes nothing."""

    @cached_property
    def network(self) -> Network | None:
        return Network(self.graph) if self.graph else None

    def extract(self, page: OrientedPage, with_embedding: bool) -> PageFeatures:
        parts = self.codebook.histograms(page.pixels)
        blocks = [Block(len(histogram), 1.0) for histogram in parts]
        if with_embedding:
            embedding = page.outputs["features"]
            # It weighs as much as all the histograms together.
            blocks.append(Block(len(embedding), float(len(parts))))
            parts.append(embedding / (np.linalg.norm(embedding) + _TINY))
        return PageFeatures(np.concatenate(parts), blocks, page.outputs.get("types", np.empty(0)))

    def extract_all(self, examples: Sequence[Example], with_embedding: bool) -> PageFeatures:
        network = self.network  # opened once, before the threads ask for it

        def extract_one(example: Example) -> PageFeatures:
            return self.extract(orient(decode_grey(example.picture), network), with_embedding)

        rows = list(track(parallel_map(extract_one, examples), "Features", len(examples)))
        return PageFeatures(
            values=np.stack([row.values for row in rows]),
            blocks=rows[0].blocks,
            logits=np.stack([row.logits for row in rows]),
        )
