"""Python values over a socket. A `PickleBuffer` among them, such as pixels, is not copied on its way."""

import pickle
import socket
import struct
from typing import Any

_SIZES = struct.Struct("<QQ")  # of the pickle, and of its one buffer


def send(channel: socket.socket, value: object) -> None:
    buffers: list[pickle.PickleBuffer] = []
    pickled = pickle.dumps(value, 5, buffer_callback=lambda buffer: _take_first(buffers, buffer))
    bulk = buffers[0].raw() if buffers else b""
    channel.sendall(_SIZES.pack(len(pickled), len(bulk)) + pickled)
    if bulk:
        channel.sendall(bulk)


def receive(channel: socket.socket) -> Any:
    """Raises `EOFError` if the other side is gone."""
    pickled, bulk = (_read(channel, size) for size in _SIZES.unpack(_read(channel, _SIZES.size)))
    return pickle.loads(pickled, buffers=[bulk])


def _take_first(buffers: list[pickle.PickleBuffer], buffer: pickle.PickleBuffer) -> bool:
    """Returns whether the buffer is to stay inside the pickle."""
    buffers.append(buffer)
    return len(buffers) > 1


def _read(channel: socket.socket, size: int) -> bytearray:
    content = bytearray(size)
    rest = memoryview(content)
    while rest:
        if not (count := channel.recv_into(rest, 0, socket.MSG_WAITALL)):
            raise EOFError
        rest = rest[count:]
    return content
