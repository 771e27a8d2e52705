"""Text layers that are not what their page shows.

A PDF whose font does not say which letter each glyph is yields the glyphs' numbers instead: control
and private characters, runs of signs, or an alphabet that is shifted by some places.
"""

import re

_SAMPLE = 2000  # characters
# Dots and rules, as in forms and tables of contents.
_LEADERS = re.compile(r"([-._=*~·…])(?: ?\1){2,}")
_UNPRINTABLE = re.compile("[\0-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd\U000f0000-\U0010ffff]")
_SIGNS = re.compile(r"[!-+;-@\[-`{-~]")  # without those that numbers are written with
_LATIN_WORD = re.compile(r"[A-Za-z]{4,}")
_VOWEL = re.compile(r"[aeiouy]", re.IGNORECASE)
_ACCENTED = re.compile("[\xa1-\xff]")

_MOST_UNPRINTABLE = 0.15  # bullets and tick boxes are private characters too
_MOST_SIGNS = 0.3
_MOST_ACCENTED = 0.5  # Cyrillic or Greek that was taken for Latin-1 is nearly all accents
_LEAST_WORDS, _MOST_WITHOUT_VOWELS = 10, 0.3  # part numbers and Czech stay well under that


def is_garbled(text: str) -> bool:
    sample = _LEADERS.sub(" ", text[:_SAMPLE])
    length = len(re.sub(r"[ \r\n\t]", "", sample))
    limits = {_UNPRINTABLE: _MOST_UNPRINTABLE, _SIGNS: _MOST_SIGNS, _ACCENTED: _MOST_ACCENTED}
    if any(len(kind.findall(sample)) > most * length for kind, most in limits.items()):
        return True
    words = set(_LATIN_WORD.findall(sample))
    without_vowels = [word for word in words if not _VOWEL.search(word)]
    return len(words) >= _LEAST_WORDS and len(without_vowels) > _MOST_WITHOUT_VOWELS * len(words)
