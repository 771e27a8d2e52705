"""Average-linkage clustering by nearest-neighbour chains, without a matrix of pairs.

Murtagh, "A survey of recent advances in hierarchical clustering algorithms", The Computer Journal
1983. Many chains advance together, as in Yu et al., "ParChain", VLDB 2021, so that their searches
are one matrix product.

Two clusters that merge are never more like a third than the likelier of them was. So two that are
each other's nearest can merge at once, a cluster's nearest stays so until one of the two merges,
and a cluster that can merge with nothing now never will.
"""

import numpy as np

from fourlens.numeric.arrays import Floats, Integers

_BLOCK_VALUES = 2**23  # likenesses held at once: 32 MB
_NEW_CHAINS = 256  # started when all have ended: enough for an efficient matrix product
_CLOSED_SHARE = 0.1  # of the rows, past which dropping them costs less than searching them
_UNKNOWN = -1


def cluster(vectors: Floats, offsets: Floats, photos: Integers, threshold: float) -> Integers:
    """Each face's group, numbered from 1 by falling size and then by first face.

    `vectors` is `(n, features)`; `offsets` and `photos` are `(n,)`. The likeness of two faces is
    the product of their vectors less both their offsets. Clusters merge, the most alike first,
    while their mean likeness is at least `threshold`, unless both have a face from one photo.
    """
    clusters = _Clusters(vectors, offsets, photos, threshold)
    searching: Integers = np.arange(len(vectors))
    while clusters.is_open.any():
        clusters.find_nearest(searching)
        merged = clusters.merge_reciprocal()
        # Only these chains go on. To search again from all that lost their nearest would take cubic
        # time where one cluster grows face by face, as a much photographed person's does.
        searching = np.union1d(merged, clusters.chain_ends(searching))
        if not len(searching):
            searching = clusters.unsearched()[:_NEW_CHAINS]
        searching = clusters.drop_closed(searching)
    return number_by_size(_roots(clusters.parents))


class _Clusters:
    """One row for each cluster. A row is closed once it has joined another, or can join none."""

    def __init__(
        self, vectors: Floats, offsets: Floats, photos: Integers, threshold: float
    ) -> None:
        count = len(vectors)
        self.threshold = threshold
        self.parents = np.arange(count)
        """For each face, one in the same cluster that is nearer to its root."""
        self.roots = np.arange(count)
        self.means = np.array(vectors, np.float32)
        self.offsets = np.array(offsets, np.float32)
        self.photos = [{photo} for photo in photos.tolist()]
        self.nearest = np.full(count, _UNKNOWN)
        self.likeness = np.zeros(count, np.float32)
        """To the nearest, where that is known."""
        self.is_open = np.ones(count, bool)

    def find_nearest(self, rows: Integers) -> None:
        step = max(_BLOCK_VALUES // len(self.means), 1)
        for start in range(0, len(rows), step):
            self._search(rows[start : start + step])
        finished = rows[self.likeness[rows] < self.threshold]
        self._close(finished)
        self._forget(finished)

    def _search(self, rows: Integers) -> None:
        scores = self.means[rows] @ self.means.T
        scores -= self.offsets
        for row, to_others in zip(rows.tolist(), scores, strict=True):
            to_others[row] = -np.inf
            nearest = to_others.argmax()
            if not self.photos[row].isdisjoint(self.photos[nearest]):
                self._rule_out_shared_photos(row, to_others)
                nearest = to_others.argmax()
            self.nearest[row] = nearest
            self.likeness[row] = to_others[nearest] - self.offsets[row]

    def _rule_out_shared_photos(self, row: int, scores: Floats) -> None:
        """Only as far as the first cluster that is allowed, or the threshold."""
        alike = np.flatnonzero(scores - self.offsets[row] >= self.threshold)
        for other in alike[np.argsort(-scores[alike], kind="stable")].tolist():
            if self.photos[row].isdisjoint(self.photos[other]):
                return
            scores[other] = -np.inf

    def merge_reciprocal(self) -> Integers:
        """Merges the clusters that are each other's nearest, and gives the rows of the results."""
        rows = np.flatnonzero(self.nearest != _UNKNOWN)
        others = self.nearest[rows]
        # By likeness and not by row: ties and rounding can make a ring in which no two agree.
        is_reciprocal = self.likeness[rows] >= self.likeness[others]
        is_reciprocal &= self.nearest[others] != _UNKNOWN
        taken: set[int] = set()
        merged = []
        for row, other in zip(rows[is_reciprocal], others[is_reciprocal], strict=True):
            if taken.isdisjoint((row, other)):
                taken.update((row, other))
                merged.append(self._merge(row, other))
        self._forget(np.array(list(taken), int))
        return np.array(merged, int)

    def _merge(self, row: int, other: int) -> int:
        if len(self.photos[row]) < len(self.photos[other]):
            row, other = other, row
        self.photos[row] |= self.photos[other]
        share = len(self.photos[other]) / len(self.photos[row])  # a cluster has one face a photo
        self.means[row] += share * (self.means[other] - self.means[row])
        self.offsets[row] += share * (self.offsets[other] - self.offsets[row])
        self.parents[self.roots[other]] = self.roots[row]
        self._close(other)
        return row

    def _close(self, rows: Integers | int) -> None:
        self.is_open[rows] = False
        self.offsets[rows] = np.inf  # so that no search finds them

    def _forget(self, rows: Integers) -> None:
        """Their nearest is no longer known, nor that of the clusters whose nearest they were."""
        if len(rows):
            self.nearest[rows] = _UNKNOWN
            self.nearest[np.isin(self.nearest, rows)] = _UNKNOWN

    def chain_ends(self, starts: Integers) -> Integers:
        """Where following the nearest leads from each of `starts`: a row whose nearest is unknown."""
        ends = [np.empty(0, int)]
        while len(starts := np.unique(self.nearest[starts])):
            starts = starts[starts != _UNKNOWN]
            ends.append(starts[self.nearest[starts] == _UNKNOWN])
        return np.concatenate(ends)

    def unsearched(self) -> Integers:
        return np.flatnonzero(self.is_open & (self.nearest == _UNKNOWN))

    def drop_closed(self, rows: Integers) -> Integers:
        """Drops the closed rows if they are many, and gives the numbers that `rows` then have."""
        if np.count_nonzero(~self.is_open) <= _CLOSED_SHARE * len(self.is_open):
            return rows
        kept = np.flatnonzero(self.is_open)
        nearest = self.nearest[kept]
        self.nearest = np.where(nearest == _UNKNOWN, _UNKNOWN, kept.searchsorted(nearest))
        self.roots = self.roots[kept]
        self.means = self.means[kept]
        self.offsets = self.offsets[kept]
        self.likeness, self.is_open = self.likeness[kept], self.is_open[kept]
        self.photos = [self.photos[row] for row in kept]
        return kept.searchsorted(rows)


def _roots(parents: Integers) -> Integers:
    while not np.array_equal(parents[parents], parents):
        parents = parents[parents]
    return parents


def number_by_size(labels: Integers) -> Integers:
    _, firsts, groups, sizes = np.unique_all(labels)
    ranks = np.lexsort((firsts, -sizes)).argsort()
    return ranks[groups] + 1
