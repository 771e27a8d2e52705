"""How well people are told apart, on photos that were not enrolled."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fourlens.core.scores import measure_share
from fourlens.errors import UnusableExamples
from fourlens.faces.chips import Chip
from fourlens.faces.galleries.intake import Intake
from fourlens.faces.matching import Matcher
from fourlens.faces.methods import Fisherfaces, Method
from fourlens.faces.options import USUAL_STRANGER_RATE, EvaluateOptions
from fourlens.faces.reports import Judgement, Operating, Verdict
from fourlens.io import charts
from fourlens.io.drawing import contact_sheet
from fourlens.numeric import splits
from fourlens.numeric.arrays import Floats, Pixels

_STRANGER_RATES = (0.0001, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3)
_MOST_RANKS, _EIGENVECTOR_COUNTS = 10, 14
SHOWN_MISTAKES, _SHOWN_FISHERFACES = 24, 18
_MISTAKE_SIDE, _MISTAKE_FACE, _FISHERFACE_SIDE = 104, 76, 128
_GREYS_A_DEVIATION = 40


@dataclass(frozen=True)
class Evaluation:
    report: Judgement
    method: Method
    confused: list[tuple[Chip, Chip]]

    def ranks(self) -> bytes:
        shares = _percent(self.report.rank_accuracy)
        return charts.line_chart(
            {self.method.name: (range(1, len(shares) + 1), shares)}, "rank", "found, %"
        )

    def chart(self) -> bytes:
        if curves := self.report.by_eigenvectors:
            lines = {
                f"{side} × {side}": (list(c), _percent(list(c.values())))
                for side, c in curves.items()
            }
            return charts.line_chart(lines, "eigenvectors", "accuracy, %")
        accepted = _percent([point.strangers_accepted for point in self.report.open_set])
        named = _percent([point.named for point in self.report.open_set])
        return charts.line_chart(
            {self.method.name: (accepted, named)},
            "strangers given a name, %",
            "known people named, %",
        )

    def confusions(self) -> Pixels:
        wrong = [verdict for verdict in self.report.verdicts if not verdict.correct]
        pairs = [
            np.hstack([chip.view(_MISTAKE_SIDE, _MISTAKE_FACE) for chip in pair])
            for pair in self.confused
        ]
        return contact_sheet(
            pairs, [f"{v.person}\nas {v.taken_for}" for v in wrong[: len(pairs)]], columns=4
        )

    def fisherfaces(self) -> Pixels:
        """Empty for the other methods, whose axes are not pictures."""
        if not isinstance(self.method, Fisherfaces) or not self.method.projection:
            return contact_sheet([], [])
        side, axes = self.method.options.side, self.method.projection.axes[:_SHOWN_FISHERFACES]
        greys = 128 + _GREYS_A_DEVIATION * axes / axes.std(axis=1, keepdims=True)
        faces = greys.clip(0, 255).astype(np.uint8).reshape(-1, side, side)
        zoom = _FISHERFACE_SIDE // side
        pictures = list(faces.repeat(zoom, axis=1).repeat(zoom, axis=2))
        return contact_sheet(pictures, [str(n) for n in range(1, len(faces) + 1)])


@dataclass(frozen=True)
class _Part:
    """The photos that are enrolled, or those that are tested."""

    chips: list[Chip]
    people: list[str]
    files: list[str]


def evaluate(method: Method, intake: Intake, options: EvaluateOptions) -> Evaluation:
    train, test = _split(intake, options.train_share)
    method, points = method.fit(train.chips, train.people)
    probes, matcher = method.describe(test.chips), method.matcher(points, train.people)
    matches = [matcher.match(probe, USUAL_STRANGER_RATE) for probe in probes]
    ranks = np.array(
        [
            np.argsort(-match.scores, kind="stable").tolist().index(matcher.names.index(person))
            for match, person in zip(matches, test.people, strict=True)
        ]
    )
    is_textbook = isinstance(method, Fisherfaces)
    report = Judgement(
        accuracy=measure_share(ranks == 0),
        train_shape=points.shape,
        test_shape=probes.shape,
        rank_accuracy=[
            measure_share(ranks <= rank) for rank in range(min(len(matcher.names), _MOST_RANKS))
        ],
        by_eigenvectors={
            side: _by_eigenvectors(method, side, train, test)
            for side in options.sides
            if is_textbook
        },
        open_set=[]
        if is_textbook
        else _open_set(method, points, train.people, probes, test.people),
        verdicts=[
            Verdict(
                file=file, person=person, taken_for=matcher.names[match.best], correct=rank == 0
            )
            for file, person, match, rank in zip(
                test.files, test.people, matches, ranks, strict=True
            )
        ],
        skipped=intake.skipped,
    )
    mistakes = np.flatnonzero(ranks)[:SHOWN_MISTAKES].tolist()
    return Evaluation(
        report, method, [(test.chips[i], train.chips[matches[i].photo]) for i in mistakes]
    )


def _split(intake: Intake, share: float) -> tuple[_Part, _Part]:
    people = np.unique([photo.label for photo in intake.photos], return_inverse=True)[1]
    enrolled = splits.training_part(people, share)
    if enrolled.all():
        raise UnusableExamples("Nobody has a second photo to test with. Add some.", "file")

    def part(indices: Sequence[int]) -> _Part:
        photos = [intake.photos[i] for i in indices]
        return _Part(
            [intake.chips[i] for i in indices], [p.label for p in photos], [p.name for p in photos]
        )

    return part(np.flatnonzero(enrolled).tolist()), part(np.flatnonzero(~enrolled).tolist())


def _by_eigenvectors(method: Method, side: int, train: _Part, test: _Part) -> dict[int, float]:
    sized = replace(
        method, options=method.options.model_copy(update={"side": side, "eigenvectors": None})
    )
    sized, points = sized.fit(train.chips, train.people)
    probes, curve = sized.describe(test.chips), {}
    for count in np.unique(
        np.geomspace(1, max(points.shape[1], 1), _EIGENVECTOR_COUNTS).round().astype(int)
    ):
        matcher = sized.matcher(points[:, :count].copy(), train.people)
        curve[int(count)] = measure_share(
            np.equal(_names(matcher, probes[:, :count].copy(), USUAL_STRANGER_RATE), test.people)
        )
    return curve


def _open_set(
    method: Method, points: Floats, people: Sequence[str], probes: Floats, truth: Sequence[str]
) -> list[Operating]:
    """With every other person enrolled, and the rest as strangers."""
    enrolled = np.unique(people)[::2]
    kept, known = np.isin(people, enrolled), np.isin(truth, enrolled)
    if kept.all() or not known.any():
        return []
    matcher = method.matcher(points[kept], np.array(people)[kept].tolist())
    strangers = np.vstack([points[~kept], probes[~known]])
    return [
        Operating(
            stranger_rate=rate,
            named=measure_share(
                np.equal(_names(matcher, probes[known], rate), np.array(truth)[known])
            ),
            strangers_accepted=measure_share(np.not_equal(_names(matcher, strangers, rate), "")),
        )
        for rate in _STRANGER_RATES
    ]


def _names(matcher: Matcher, probes: Floats, stranger_rate: float) -> list[str]:
    """Empty for unknown."""
    matches = (matcher.match(probe, stranger_rate) for probe in probes)
    return [matcher.names[match.best] if match.named else "" for match in matches]


def _percent(shares: Sequence[float]) -> list[float]:
    return [100 * share for share in shares]
