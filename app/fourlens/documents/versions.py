"""A model's next version: which options and examples it has, and what changed."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from fourlens.documents.classifier import Classifier
from fourlens.documents.content import fitting as content_fitting
from fourlens.documents.content.descriptions import match_labels, take_descriptions
from fourlens.documents.content.model import CONTENT
from fourlens.documents.examples import check_enough, fill_in_text, read_examples
from fourlens.documents.model import load_starter_network
from fourlens.documents.options import TrainOptions
from fourlens.documents.pagewise import fitting as pagewise_fitting
from fourlens.documents.text import ocr
from fourlens.documents.text.encoder import installation, load_encoder
from fourlens.documents.text.reader import Reader
from fourlens.errors import DamagedModel, InvalidOption, NotFound, NotInstalled, UnusableExamples
from fourlens.io.labels import tidy_label
from fourlens.io.names import TakenNames
from fourlens.io.sources import Source
from fourlens.store import models
from fourlens.store.examples import Example
from fourlens.store.models import Manifest
from fourlens.store.records import Kept, Records

RECORDS = Records("documents")

_NOT_INHERITED = {"name", "add", "drop", "replace", "describe", "everyday"}  # of one training only


@dataclass(frozen=True)
class _Fitted:
    model: Classifier[Any]
    scores: dict[str, Any]
    shared: dict[str, str]
    notes: list[str]


def train_version(files: Mapping[str, Sequence[Source]], options: TrainOptions) -> models.Model:
    """Fit and save the model's next version, with the pages of each type's `files`."""
    name, new = options.name, None
    files, given_lines = take_descriptions(files, options)
    while True:
        with models.locked():
            newest = _find_newest(name)
            previous = _read_manifest(name)
            earlier = RECORDS.read(name, newest).examples if newest else []
        chosen, lines = options, given_lines
        if previous and not options.replace:
            lines = _inherit_descriptions(previous, options) | given_lines
            _check_no_type_vanishes(previous, earlier, {*files, *lines}, options)
            chosen = _inherit_options(previous, options)
        taught = {*files, *(example.label for example in earlier)}
        _check_descriptions_count(match_labels(lines, taught), taught, chosen)
        reader = Reader.available(chosen.language) if chosen.reads_text else None
        if new is None:
            new, skipped = read_examples(files, options.password, reader)
        examples = _merge_examples(earlier, new, options)
        lines = match_labels(lines, {example.label for example in examples})
        check_enough(examples, lines)
        if reader:
            examples = fill_in_text(examples, reader)
        fitted = _fit(examples, lines, chosen)
        losses = _describe_losses(previous, earlier) if previous else []
        manifest = Manifest(
            pipeline="documents",
            method=chosen.method,
            labels=fitted.model.labels,
            options=chosen.model_dump(exclude=_NOT_INHERITED),
            data={
                "pages": Counter(sorted(example.label for example in examples)),
                "descriptions": lines,
                "changes": losses + _describe_changes(earlier, examples),
                "skipped": skipped,
                "notes": fitted.notes,
            },
            scores=fitted.scores,
            shared=fitted.shared,
        )
        with models.locked():
            # A version that came or went meanwhile has other examples, so start again from those.
            if _find_newest(name) == newest:
                return RECORDS.save(name, manifest, fitted.model.files(), Kept(examples))


def types_of(model: str) -> list[str]:
    """A model that is missing or damaged has none."""
    manifest = _read_manifest(model)
    return manifest.labels if manifest else []


def _fit(
    examples: Sequence[Example],
    lines: Mapping[str, str],
    options: TrainOptions,
) -> _Fitted:
    notes = []
    if unread := sum(1 for example in examples if options.reads_text and example.text is None):
        if options.text:
            ocr.check_installed("text")
        notes.append(
            f"Tesseract is not installed, so {unread} scanned pages taught their layout alone. Install it "
            "(`apt install tesseract-ocr`), and the next training reads them."
        )
    if options.method != CONTENT:
        return _Fitted(*pagewise_fitting.fit_model(examples, options), {}, notes)
    lines, shared = lines if options.reads_text else {}, {}
    if options.encoder and options.reads_text and (lines or any(e.text for e in examples)):
        try:
            shared = installation.install()
        except NotInstalled as error:
            notes.append(f"This model goes by words and layout alone. {error}")
    encoder = load_encoder(shared) if shared else None
    fitted = content_fitting.fit_model(examples, lines, options, load_starter_network(), encoder)
    return _Fitted(*fitted, shared, notes)


def _inherit_descriptions(previous: Manifest, options: TrainOptions) -> dict[str, str]:
    kept: dict[str, str] = previous.data.get("descriptions", {})
    return {label: line for label, line in kept.items() if label not in _dropped_types(options)}


def _check_descriptions_count(
    lines: Collection[str], taught: set[str], options: TrainOptions
) -> None:
    bare = set(lines) - (taught - _dropped_types(options))
    if bare and not (options.method == CONTENT and options.reads_text):
        raise InvalidOption(
            f"The type {min(bare)!r} has a description and no example, which needs `method` set to "
            "content and `text` not turned off.",
            "method",
        )


def _find_newest(name: str) -> int | None:
    return max(models.versions("documents", name), default=None)


def _read_manifest(name: str) -> Manifest | None:
    try:
        return models.find("documents", name).manifest
    except (NotFound, DamagedModel):  # training again is how a damaged model is mended
        return None


def _inherit_options(previous: Manifest, options: TrainOptions) -> TrainOptions:
    """Those that were not given stay as the previous version had them."""
    given = {name: value for name, value in options if name in options.model_fields_set}
    return TrainOptions.parse(previous.options | given)


def _check_no_type_vanishes(
    previous: Manifest, earlier: Sequence[Example], given: Collection[str], options: TrainOptions
) -> None:
    """A version of format 1 may have types whose pages a later training replaced."""
    accounted = {*given, *_dropped_types(options), *(example.label for example in earlier)}
    if missing := [label for label in previous.labels if label not in accounted]:
        raise UnusableExamples(
            f"The model {options.name} no longer has its pages of {', '.join(map(repr, missing))}, "
            "so training would lose those types. Give their folders again, name them in `drop`, "
            "or set `replace`.",
            "file",
        )


def _merge_examples(
    earlier: Sequence[Example], new: Sequence[Example], options: TrainOptions
) -> list[Example]:
    """A page that comes again takes its new type, unless that would undo a correction."""
    dropped = _dropped_types(options)
    spared = [e for e in earlier if e.added] if options.replace else earlier
    pages = {e.digest: e for e in spared if e.label not in dropped}
    files: dict[tuple[str, str], list[Example]] = {}
    for example in new:
        files.setdefault((example.label, example.name), []).append(example)
    _check_one_type_each(files)
    # A file's pages are one document by its name, and scanners give the same names again and again.
    taken = TakenNames(example.name for example in earlier)
    for (_, name), own in files.items():
        known = [pages[example.digest] for example in own if example.digest in pages]
        is_again = len(known) > len(own) / 2
        name = known[0].name if is_again else taken.claim(name)
        for example in own:
            # Else it is only a page that two documents share, such as their terms.
            kept = pages.get(example.digest)
            if not kept or (is_again and (options.add or not kept.added)):
                pages[example.digest] = replace(example, name=name, added=options.add)
    return list(pages.values())


def _check_one_type_each(files: Mapping[tuple[str, str], Sequence[Example]]) -> None:
    """Copies of a document in two folders would leave a type without any, if they were all it had."""
    last = {tuple(page.digest for page in own): file for file, own in files.items()}
    left = {label for label, _ in last.values()}
    for (label, name), own in files.items():
        if label not in left:
            other = last[tuple(page.digest for page in own)][1]
            raise UnusableExamples(f"{name} and {other} are the same document. Keep one.", "file")


def _describe_changes(earlier: Sequence[Example], now: Sequence[Example]) -> list[str]:
    before = {example.digest: example.label for example in earlier}
    after = {example.digest: example.label for example in now}
    counts = Counter(f"Dropped from {before[page]}" for page in before if page not in after)
    for page, label in after.items():
        if page not in before:
            counts[f"Added to {label}"] += 1
        elif before[page] != label:
            counts[f"Moved from {before[page]} to {label}"] += 1
    return [f"{what}: {_pages(count)}." for what, count in counts.items()]


def _describe_losses(previous: Manifest, earlier: Sequence[Example]) -> list[str]:
    """The pages that the previous version learned from, but that were not kept with it."""
    lost = Counter(previous.data.get("pages", {})) - Counter(e.label for e in earlier)
    return [f"No longer kept for {label}: {_pages(count)}." for label, count in lost.items()]


def _pages(count: int) -> str:
    """A bare number would be taken for one of files."""
    return "1 page" if count == 1 else f"{count} pages"


def _dropped_types(options: TrainOptions) -> set[str]:
    return {*options.drop, *map(tidy_label, options.drop)}
