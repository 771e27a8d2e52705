"""Names that come from outside, made safe to store and to show."""

import itertools
import re
import struct
import zipfile
import zlib
from collections.abc import Iterable, Iterator

# Controls, surrogates and the two non-characters: XML, UTF-8 or an HTTP header cannot hold them.
_UNFIT = re.compile("[\0-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
# Python reads a byte that is not UTF-8, in a path or an argument, as this surrogate plus the byte.
_ESCAPED_BYTE = 0xDC00
_WESTERN_LETTERS = {_ESCAPED_BYTE + byte: byte for byte in range(0xA1, 0x100)}
# Without 0xFF, a space that would make two names look the same.
_DOS_LETTERS = {_ESCAPED_BYTE + byte: bytes([byte]).decode("cp850") for byte in range(0x80, 0xFF)}
_UTF8_FLAG, _UNICODE_PATH_FIELD = 0x800, 0x7075
# In bytes. File systems allow 255, and a number or an output's name may be added.
_LONGEST_FILE_NAME = 200
_KEPT_END = 20  # of a name that is cut short, so that its ending stays


def readable(name: str) -> str:
    """The name as proper text. Names that differ stay different.

    A byte from an old file system becomes its Latin-1 letter, and anything else that is not text
    is spelled out, as in `[U+001B]`.
    """
    if name.isprintable():
        return name
    return _UNFIT.sub(lambda unfit: f"[U+{ord(unfit[0]):04X}]", name.translate(_WESTERN_LETTERS))


def member_name(member: zipfile.ZipInfo) -> str:
    """The name of a file in a zip, with `/` after each of its folders.

    Unless it is flagged as UTF-8, a zip does not say what its names are in: macOS and Linux write
    UTF-8, and Windows its own code page. Each byte that is not UTF-8 becomes its letter in the
    Western page, so that names from any other page at least stay different.
    """
    name = member.orig_filename
    if not member.flag_bits & _UTF8_FLAG:
        stored = name.encode("cp437")  # as zipfile decoded it
        spelled = _unicode_path(member.extra, stored) or stored
        name = spelled.decode(errors="surrogateescape").translate(_DOS_LETTERS)
    # Beside `/`, a backslash is no separator, but half of a Japanese or Chinese letter.
    return name if "/" in name else name.replace("\\", "/")


def _unicode_path(extra: bytes, stored: bytes) -> bytes | None:
    """The name in UTF-8, which some programs add (APPNOTE 4.6.9) with the stored name's checksum."""
    header = struct.Struct("<HH")
    start = struct.pack("<BI", 1, zlib.crc32(stored))  # the field's version, and the checksum
    while len(extra) >= header.size:
        kind, size = header.unpack_from(extra)
        end = header.size + size
        field, extra = extra[header.size : end], extra[end:]
        if kind == _UNICODE_PATH_FIELD and field.startswith(start):
            return field.removeprefix(start)
    return None


def safe_file_name(text: str) -> str:
    """The text as one harmless part of a path, on any system."""
    name = readable(re.sub(r'[\0-\x1f/\\:*?"<>|]', "_", text)).strip(". ")
    if len(encoded := name.encode()) > _LONGEST_FILE_NAME:
        start, end = encoded[: _LONGEST_FILE_NAME - _KEPT_END], encoded[-_KEPT_END:]
        name = start.decode(errors="ignore") + end.decode(errors="ignore")
    return name or "_"


def numbered_names(stem: str, suffix: str = "") -> Iterator[str]:
    """`a.pdf`, `a (2).pdf`, `a (3).pdf` and so on."""
    return (_numbered(stem, number, suffix) for number in itertools.count(1))


class TakenNames:
    """Names that differ even where letter case does not count."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self._taken = {name.casefold() for name in names}
        self._next_numbers: dict[tuple[str, str], int] = {}  # so that no number is tried twice

    def claim(self, stem: str, suffix: str = "") -> str:
        """The first numbered name that is free, which it then no longer is."""
        key = stem.casefold(), suffix.casefold()
        number = self._next_numbers.get(key, 1)
        while (name := _numbered(stem, number, suffix)).casefold() in self._taken:
            number += 1
        self._next_numbers[key] = number + 1
        self._taken.add(name.casefold())
        return name


def _numbered(stem: str, number: int, suffix: str) -> str:
    return f"{stem} ({number}){suffix}" if number > 1 else stem + suffix
