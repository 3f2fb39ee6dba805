"""Bytes kept as text, in a rule or among a snapshot's extras: compressed by zlib, in base 64."""

import base64
import zlib


def as_text(data: bytes, level: int = zlib.Z_DEFAULT_COMPRESSION) -> str:
    return base64.b64encode(zlib.compress(data, level)).decode()


def from_text(text: str, most: int) -> bytes:
    """The first `most` bytes, so that a file cannot ask for more. A ValueError if the text is damaged."""
    try:
        return zlib.decompressobj().decompress(base64.b64decode(text), most)
    except zlib.error as error:
        raise ValueError(str(error)) from None
