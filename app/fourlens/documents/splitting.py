"""Where one document in a scanned stack ends and the next begins."""

from collections.abc import Collection, Sequence

from fourlens.documents.reports import PageAnswer


def ranges(pages: Sequence[PageAnswer], at: Collection[str], duplex: bool) -> list[range]:
    """Runs of page indices that hold every page once, each with at least one printed page.

    Blank pages and separators stay with the document before them.
    """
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


def looks_duplex(pages: Sequence[PageAnswer]) -> bool:
    """Blanks keep falling on the backs of sheets, and seldom on the fronts of printed ones."""
    sides = list(zip(pages[::2], pages[1::2], strict=False))
    blank_fronts = sum(front.blank and not back.blank for front, back in sides)
    blank_backs = sum(back.blank and not front.blank for front, back in sides)
    blank_sheets = sum(front.blank and back.blank for front, back in sides)
    # An odd count speaks against it, unless a scanner dropped the last of many blank backs.
    needed = max(2, len(sides) / 2) if len(pages) % 2 else 2
    return blank_backs + 2 * blank_sheets >= needed and blank_fronts <= blank_backs / 4
