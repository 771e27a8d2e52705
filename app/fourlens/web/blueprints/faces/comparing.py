"""“Same person?” as its page runs it: where the API refuses a photo with several faces, it asks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from fourlens.core.reports import Report
from fourlens.faces import api, drawing
from fourlens.faces.options import VerifyOptions
from fourlens.faces.reports import Face, Verification
from fourlens.faces.verification import Pair, Side
from fourlens.io.encoding import encode_jpeg
from fourlens.io.sources import Source


class Undecided(Report):
    faces: list[Face | None]
    """None for a photo whose face is still to be chosen."""
    seen: list[list[Face]]


@dataclass(frozen=True)
class Compared:
    report: Verification | Undecided
    pair: Pair


def draw(compared: Compared) -> dict[str, bytes]:
    """Each face, under its photo's number and its own."""
    return {
        f"{photo}-{number}": encode_jpeg(drawing.portrait(side.picture, face.describe()))
        for photo, side in enumerate(compared.pair.sides, 1)
        for number, face in enumerate(side.seen, 1)
    }


def _compare_or_ask(files: Sequence[Source], options: VerifyOptions) -> Compared:
    pair = Pair.look_at(files, options)
    faces = [_settled(side, options) for side in pair.sides]
    return Compared(pair.compare() if all(faces) else Undecided(faces=faces, seen=pair.seen), pair)


def _settled(side: Side, options: VerifyOptions) -> Face | None:
    """A prominent face that cannot be judged is no reason to refuse the others."""
    could_be_another = len(side.seen) > 1 and not getattr(options, side.option)
    if side.chosen is None or (could_be_another and side.chosen.flaw):
        return None
    return side.chosen.describe()


OPERATION = replace(api.VERIFY, function=_compare_or_ask)
