"""Animated GIF, a frame at a time. Pillow's own writer keeps every frame until the end."""

import struct
from pathlib import Path

import numpy as np
from PIL import GifImagePlugin, Image

from voxca.core.grid import Array
from voxca.formats.video import Encoder

_UNCHANGED = 255
"""The transparent index, through which the frame before shows."""
_LOOP_FOR_EVER = b"!\xff\x0bNETSCAPE2.0\x03\x01\0\0\0"
_LEAVE_IN_PLACE = 1
_FASTEST = 50
"""Frames a second. Browsers play anything faster at 10."""


class GifEncoder(Encoder):
    """A frame holds only the pixels that changed, in their own palette, so a still sky never flickers."""

    def __init__(self, path: Path, size: tuple[int, int], fps: float) -> None:
        self._file = path.open("wb")
        self._file.write(struct.pack("<6sHH3B", b"GIF89a", *size, 0x70, 0, 0) + _LOOP_FOR_EVER)
        self._ticks = 100 / min(fps, _FASTEST)
        self._count = 0
        self._previous: Array | None = None

    def add(self, frame: Array) -> None:
        changed = np.ones(frame.shape[:2], bool)
        if self._previous is not None:
            changed = (frame != self._previous).any(axis=2)
            changed[0, 0] |= not changed.any()  # a frame cannot be empty
        self._previous = frame.copy()
        rows, columns = np.flatnonzero(changed.any(axis=1)), np.flatnonzero(changed.any(axis=0))
        window = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]

        # Delays are whole hundredths of a second; rounding the running time keeps the rate true.
        delay = round((self._count + 1) * self._ticks) - round(self._count * self._ticks)
        parts = GifImagePlugin.getdata(
            _indexed(frame[window], changed[window]),
            (int(columns[0]), int(rows[0])),
            duration=10 * delay,
            disposal=_LEAVE_IN_PLACE,
            include_color_table=True,
            transparency=_UNCHANGED if self._count else None,
        )
        self._file.writelines(parts)
        parts.clear()  # Pillow keeps the list on a class, which only a full garbage collection frees
        self._count += 1

    def finish(self) -> None:
        self._file.write(b";")
        self._file.close()

    def abort(self) -> None:
        self._file.close()


def _indexed(frame: Array, changed: Array) -> Image.Image:
    # Median cut would spend the palette on sky and ground, and lose the small things. As a count of
    # pixels that may still move, `kmeans` here asks for one round of refinement.
    pixels = Image.fromarray(frame[changed][None])
    quantized = pixels.quantize(_UNCHANGED, Image.Quantize.MAXCOVERAGE, kmeans=changed.size)
    indices = np.full(changed.shape, _UNCHANGED, np.uint8)
    indices[changed] = np.asarray(quantized)[0]
    image = Image.fromarray(indices)
    image.putpalette(bytes(quantized.getpalette() or ()).ljust(3 * 256, b"\0"))
    return image
