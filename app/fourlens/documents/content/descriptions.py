"""The line that says what a type is: from its folder, from an option, or ready-made."""

import re
from collections.abc import Collection, Mapping, Sequence

from fourlens.documents.content.everyday import EVERYDAY_TYPES
from fourlens.documents.options import TrainOptions
from fourlens.errors import InvalidOption, UnusableExamples
from fourlens.io.labels import check_label
from fourlens.io.sources import Source
from fourlens.io.text import decode_text

# Windows hides the ending, so people type it again.
_FILE_NAME = re.compile(r"description(\.txt|\.rtf|\.docx?|\.odt|\.md){1,2}", re.IGNORECASE)
# Other alphabets read as Western European give runs of accents, or signs inside words.
_MISREAD = re.compile("[\xa1-\xff]{4}|[a-z][³¹¿¾¼½¥£][a-z]|\ufffd")
_LONGEST = 2000  # bytes; the encoder reads about a hundred words


def take_descriptions(
    files: Mapping[str, Sequence[Source]], options: TrainOptions
) -> tuple[dict[str, list[Source]], dict[str, str]]:
    """Each type's other files, and the lines that were given. A type with only a line has no files."""
    lines = {name: EVERYDAY_TYPES[name] for name in options.everyday}
    for label, sources in files.items():
        if found := [_read(source) for source in sources if is_description(source)]:
            lines[label] = " ".join(found)
    for entry in options.describe:
        lines |= dict(_parse(line) for line in entry.splitlines() if line.strip())
    return without_descriptions(files), lines


def match_labels(lines: Mapping[str, str], labels: Collection[str]) -> dict[str, str]:
    """A line for `bank statement` is one for the folder `Bank_statement`, and no type beside it."""
    known = {_key(label): label for label in (*reversed([*lines]), *labels)}
    return {name if name in labels else known[_key(name)]: line for name, line in lines.items()}


def spell_like(typed: str, labels: Collection[str]) -> str:
    """The label that differs from it only in letter case or in what joins its words, or else itself."""
    alike = (label for label in labels if _key(label) == _key(typed))
    return typed if typed in labels else next(alike, typed)


def _key(label: str) -> str:
    return " ".join(re.split(r"[\s_-]+", label.casefold()))


def without_descriptions(files: Mapping[str, Sequence[Source]]) -> dict[str, list[Source]]:
    kept = {
        label: [s for s in sources if not is_description(s)] for label, sources in files.items()
    }
    return {label: sources for label, sources in kept.items() if sources}


def is_description(source: Source) -> bool:
    return bool(_FILE_NAME.fullmatch(source.path.name))


def _read(source: Source) -> str:
    content = source.read(2 * _LONGEST + 1)  # UTF-16 takes twice the room
    line = " ".join(decode_text(content).split())
    if content.startswith((b"{\\rtf", b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise UnusableExamples(
            f"{source.name} is a formatted document. Save it as plain text.", "file"
        )
    if _MISREAD.search(line):
        raise UnusableExamples(f"{source.name} is in an older encoding. Save it as UTF-8.", "file")
    if not line or len(line.encode()) > _LONGEST or len(content) > 2 * _LONGEST:
        message = f"{source.name} must say in a line or two what the type is, and is"
        raise UnusableExamples(f"{message} {'too long' if line else 'empty'}.", "file")
    return line


def _parse(line: str) -> tuple[str, str]:
    name, _, text = line.replace("：", ":", 1).partition(":")
    if not (text := " ".join(text.split())) or len(text.encode()) > _LONGEST:
        raise InvalidOption(
            f"`describe` cannot be {line[:80]!r}: give a type, a colon and a line about it, as in "
            "'lease: agreement to rent a flat'.",
            "describe",
        )
    try:
        return check_label(name), text
    except ValueError as error:
        raise InvalidOption(f"In `describe`, before the colon, {error}.", "describe") from error
