"""Which of the bands on offer are used, and in what order."""

from collections.abc import Sequence

from fourlens.errors import InvalidOption, Mismatch, TooLarge
from fourlens.landcover.reports import BandChoice
from fourlens.landcover.scenes import band_names
from fourlens.landcover.scenes.offers import Offer
from fourlens.settings import settings


def choose_bands(offers: Sequence[Offer], picks: list[str], like: BandChoice | None) -> BandChoice:
    """The user's `picks`, or else the bands that match a model's, or else the usual ones."""
    if picks:
        numbers = [_find_pick(pick, offers) for pick in picks]
        if like and like.names:
            numbers = _order_like(numbers, offers, like.names)
    elif like and like.names and (names := _distinct_names(offers)):
        numbers = _match_names(names, like.names)
    elif like and like.offered == len(offers):
        numbers = like.numbers
    else:
        numbers = [number for number, offer in enumerate(offers, 1) if offer.by_default]
    _check_count(len(numbers), like)
    names = _distinct_names([offers[number - 1] for number in numbers])
    return BandChoice(names=names, numbers=numbers, offered=len(offers), knows_downloads=True)


def _find_pick(pick: str, offers: Sequence[Offer]) -> int:
    if pick.isdecimal():
        if 0 < int(pick) <= len(offers):
            return int(pick)
    elif (place := band_names.find(pick, [offer.name or "" for offer in offers])) is not None:
        return place + 1
    known = f"1 to {len(offers)}"
    if names := _distinct_names(offers):
        known += f", or {', '.join(names)}"
    raise InvalidOption(f"`bands` cannot be {pick!r}: use {known}.", "bands")


def _order_like(numbers: list[int], offers: Sequence[Offer], wanted: list[str]) -> list[int]:
    """In the model's order, if they are the model's bands."""
    names = [offers[number - 1].name or "" for number in numbers]
    places = [band_names.find(name, names, wanted) for name in wanted]
    if set(places) != set(range(len(numbers))):
        return numbers
    return [numbers[place] for place in places if place is not None]


def _match_names(names: list[str], wanted: list[str]) -> list[int]:
    places = [band_names.find(name, names, wanted) for name in wanted]
    if missing := [name for name, place in zip(wanted, places, strict=True) if place is None]:
        raise Mismatch(
            f"The model needs the bands {', '.join(missing)}, and the scene has "
            f"{', '.join(names)}. Add them, or list {', '.join(wanted)} by number in `bands`.",
            "file",
        )
    return [place + 1 for place in places if place is not None]


def _check_count(count: int, like: BandChoice | None) -> None:
    if like and count != len(like.numbers):
        may_be_dates = count > len(like.numbers) and count % len(like.numbers) == 0
        batch = " To map several scenes, give a folder for `--out`." if may_be_dates else ""
        raise Mismatch(
            f"The model was trained on {len(like.numbers)} bands, and the scene has {count}. "
            f"Send the same bands in the same order, or pick them with `bands`.{batch}",
            "file",
        )
    if count > settings().max_bands:
        message = f"The scene has {count} bands; the limit is {settings().max_bands}."
        raise TooLarge(f"{message} Pick some with `bands`.", "bands")


def _distinct_names(offers: Sequence[Offer]) -> list[str] | None:
    names = [offer.name for offer in offers if offer.name]
    return names if len(set(map(band_names.key, names))) == len(offers) else None
