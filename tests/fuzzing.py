"""Seeded damage to good inputs."""

import io
import json
import re

import numpy as np

WORDS = [
    *("", " ", "0", "-1", "1", "2", "255", "256", "0.5", "1e-320", "1e38", "1e99", "1e999", "nan"),
    *("-inf", "9" * 20, "9" * 5000, "٣", "²", "½", "1,2", "1,2,3,4", "1.234,5", "−3", "true"),
    *("a=1", "a=0,b=0", "a:1", "\0", "\r", "\n", "\t", ",", ";", '"', "'", "#", "(", "=", "@"),
    *("/", "..", "%", "{", "{0}", "{name!r}", "\ufeff", "\u202e", "𠮷" * 64, "x" * 300),
    *("[" * 3000, "null", "[]", "{}", "#fff", "starter@1", "m@²", "class", "col", "row", "x"),
    *("y", "lon", "lat", "total", "#N/A", "<a>", "&e;", "EPSG:4326", "EPSG:0"),
]
VALUES = [
    *(None, True, 0, -1, 2, 2**31, 10**30, 0.5, float("nan"), "", "a", "\ud800"),
    *([], [[]], [0], ["a", "a"], {}, {"a": None}),
]
_TOKEN = re.compile(rb"[\w.+-]+|\W", re.DOTALL)


def spoil_bytes(rng, content):
    spoiled = bytearray(content)
    for _ in range(rng.randint(1, 4)):
        at, length = rng.randrange(len(spoiled) + 1), rng.choice((1, 1, 1, 4, 40, len(spoiled)))
        same, other = spoiled[at : at + length], rng.randbytes(min(length, 40))
        spoiled[at : at + length] = rng.choice((b"", same * 2, other, other, b"\xff" * len(other)))
    return bytes(spoiled)


def spoil_text(rng, content):
    if rng.random() < 0.15:
        return spoil_bytes(rng, content)
    tokens = _TOKEN.findall(content)
    numbers = [at for at, token in enumerate(tokens) if token[-1:].isdigit()] or [0]
    for _ in range(rng.randint(1, 3)):
        at = rng.choice(numbers) if rng.random() < 0.5 else rng.randrange(len(tokens))
        tokens[at] = rng.choice((rng.choice(WORDS).encode(),) * 3 + (rng.choice(tokens),))
    text = b"".join(tokens)
    if rng.random() < 0.1:
        encoding = rng.choice(("utf-16", "utf-32-be", "cp1252"))
        return text.decode(errors="replace").encode(encoding, "replace")
    return text


def spoil_json(rng, content):
    """It stays JSON, with one value exchanged or gone."""
    holder, key = (whole := [json.loads(content)]), 0
    while isinstance(inner := holder[key], dict | list) and inner and rng.random() < 0.9:
        keys = list(inner) if isinstance(inner, dict) else range(len(inner))
        holder, key = inner, rng.choice(keys)
    if holder is not whole and rng.random() < 0.2:
        del holder[key]
    else:
        holder[key] = rng.choice(VALUES)
    return json.dumps(whole[0]).encode()


def spoil_arrays(rng, content):
    """It stays an .npz, with one array changed or gone."""
    with np.load(io.BytesIO(content)) as file:
        arrays = dict(file)
    array = arrays.pop(name := rng.choice(sorted(arrays)))
    others = [array.ravel(), array[None], array.T, np.zeros_like(array), np.ones(0), np.array(1)]
    others += [np.full(array.shape, value) for value in (np.nan, np.inf, -1, 10**9, "a")]
    if array.ndim:
        others += [array[:-1], array[..., :-1], np.concatenate([array, array])]
    if rng.random() < 0.9:
        arrays[name] = rng.choice(others)
    np.savez(file := io.BytesIO(), **arrays)
    return file.getvalue()
