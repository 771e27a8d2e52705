"""Where one document in a scanned stack ends and the next begins."""

from collections.abc import Collection, Sequence

from fourlens.documents.reports import PageAnswer


def ranges(pages: Sequence[PageAnswer], at: Collection[str], duplex: bool | None) -> list[range]:
    """Runs of page indices that hold every page once, each with at least one printed page.

    Blank pages and separators stay with the document before them.
    """
    if duplex is None:
        duplex = _looks_duplex(pages)
    starts, cut, started, label = [0], False, False, None
    for index, page in enumerate(pages):
        if page.review == "separator" or page.blank:
            other_side = pages[min(index ^ 1, len(pages) - 1)]
            cut |= "separators" in at and (not page.blank or not duplex or other_side.blank)
            continue
        changed = "types" in at and None not in (label, page.label) and page.label != label
        if started and (cut or changed):
            starts.append(index)
            label = None
        cut, started, label = False, True, page.label or label
    return [range(*ends) for ends in zip(starts, [*starts[1:], len(pages)], strict=True)]


def _looks_duplex(pages: Sequence[PageAnswer]) -> bool:
    """Sheets have two sides, and a blank front seldom has a printed back."""
    if len(pages) % 2:
        return False
    sides = list(zip(pages[::2], pages[1::2], strict=True))
    blank_fronts = sum(front.blank and not back.blank for front, back in sides)
    blank_backs = sum(back.blank and not front.blank for front, back in sides)
    return blank_fronts <= blank_backs / 4
