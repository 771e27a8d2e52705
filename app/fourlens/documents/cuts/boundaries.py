"""Cuts a stack at separator sheets, at changes of type, and where its content says."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from fourlens.documents.reports import PageAnswer

_CLEAR_MAJORITY = 4  # signs for one reading to each against it, which may be a misfed sheet
# Chances that a document starts at a page, by its content.
_LIKELY, _DOUBTFUL = 0.5, (0.25, 0.75)
_OVERRULING_CUTS = 2  # with more likely cuts than this to each lone code, those are no separators
_RULED_OUT = 0.05  # then a blank page before it belongs to the document, as in a book


@dataclass(frozen=True)
class StackSplit:
    duplex: bool
    parts: list[range]
    doubtful: list[range]
    """The parts that may well have been cut wrongly."""


def split_stack(
    pages: Sequence[PageAnswer],
    at: Collection[str],
    duplex: bool | None,
    chances: Mapping[int, float] | None = None,
) -> StackSplit:
    """`chances` are for `auto`: for each printed page but the first, that a document starts there."""

    def cut(duplex: bool, bar: float) -> list[range]:
        starts = _find_separated(pages, duplex) if "separators" in at else set()
        if chances:
            starts |= _find_by_content(pages, duplex, chances, bar)
        if "types" in at:
            starts |= _find_type_changes(pages, starts)
        return [range(*ends) for ends in pairwise([0, *sorted(starts), len(pages)])]

    sure = True
    if duplex is None:
        duplex, sure = _infer_duplex(pages)
    parts = cut(duplex, _LIKELY)
    others = [cut(duplex, bar) for bar in _DOUBTFUL] + ([] if sure else [cut(not duplex, _LIKELY)])
    agreed = set(parts).intersection(*others)
    return StackSplit(duplex, parts, [part for part in parts if part not in agreed])


def _find_separated(pages: Sequence[PageAnswer], duplex: bool, blanks: bool = True) -> set[int]:
    """The printed pages after a separator. That stays with the document before it."""
    printed = [index for index, page in enumerate(pages) if page.is_printed]

    def separates(index: int) -> bool:
        if pages[index].blank:
            return blanks and not (duplex and _is_blank_back(pages, index))
        return True

    return {
        index for last, index in pairwise(printed) if any(map(separates, range(last + 1, index)))
    }


def _find_type_changes(pages: Sequence[PageAnswer], starts: set[int]) -> set[int]:
    """The pages whose type is not that of their document so far, where others begin at `starts`."""
    changes, label = set(), None
    for index, page in enumerate(pages):
        if index in starts:
            label = None
        if label and page.label not in (None, label):
            changes.add(index)
        label = page.label or label
    return changes


def _find_by_content(
    pages: Sequence[PageAnswer], duplex: bool, chances: Mapping[int, float], bar: float
) -> set[int]:
    """Whoever put separators in a stack has said where all its documents start."""
    after_blanks = {n for n in _find_separated(pages, duplex) if chances[n] > _RULED_OUT}
    likely = {index for index, chance in chances.items() if chance > _LIKELY}
    if after_sheets := _find_separated(pages, duplex, blanks=False):
        is_meant = any(page.review == "separator" and not page.may_be_content for page in pages)
        if is_meant or len(likely - after_sheets) <= _OVERRULING_CUTS * len(after_sheets):
            return after_sheets | after_blanks
    if len(after_blanks) > 1 and len(after_blanks) > len(likely - after_blanks):
        return after_blanks
    return after_blanks | {index for index, chance in chances.items() if chance > bar}


def _is_blank_back(pages: Sequence[PageAnswer], index: int) -> bool:
    """Whether a page of a duplex scan is the empty side of a sheet that has something on it."""
    page = pages[index]
    other_side = pages[index - 1] if index % 2 else pages[min(index + 1, len(pages) - 1)]
    return page.blank and (page.shows_through or not other_side.blank)


def _infer_duplex(pages: Sequence[PageAnswer]) -> tuple[bool, bool]:
    """Whether both sides were scanned, and whether that is sure.

    Blanks that fall on even pages prove nothing: so do the separators between documents of 1 or 3 pages.
    """
    if any(page.shows_through for page in pages):
        return True, True
    # Scanned on both sides, a separator sheet is two pages in a row.
    runs = groupby(pages, lambda page: page.is_printed)
    gaps = [len(list(run)) for printed, run in runs if not printed]
    for_duplex = len([length for length in gaps if length > 1])
    sheets = zip(pages[::2], pages[1::2], strict=False)
    against = len([sides for sides in sheets if not _can_be_one_sheet(*sides)])
    if len(pages) % 2:  # a back follows every front
        against += 1
    if for_duplex == against:
        # Nobody puts a separator after the last document, but its last sheet has a back.
        return len(pages) % 2 == 0 and pages[-1].blank, False
    fewer, more = sorted((for_duplex, against))
    return for_duplex > against, more > _CLEAR_MAJORITY * fewer


def _can_be_one_sheet(front: PageAnswer, back: PageAnswer) -> bool:
    if front.is_printed:
        return back.review != "separator"
    return not back.is_printed
