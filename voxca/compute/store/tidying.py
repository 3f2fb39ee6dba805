"""Gives back memory: packs the layers of sleeping bricks, and shrinks the pool to what is left."""

from collections.abc import Callable

import numpy as np

from voxca.compute.arrays import DeviceArray
from voxca.compute.kernels import Work
from voxca.compute.store.layers import Layers
from voxca.compute.store.layout import CONSTANT_PAGES, FIRST_LAYER, MASK_AT, PAGE_COST, SCALE_AT, SHIFT_AT
from voxca.core.grid import Array

_BITS = 8
_WIDEST = 4
"""Bits of the widest layer that is worth packing."""
_BIT_LENGTHS = np.array([value.bit_length() for value in range(256)], np.int32)


def tidy(layers: Layers, asleep: Callable[[Array], Array], spare: int) -> None:
    """`asleep` says which of some bricks are. The pool keeps `spare` free pages. No slot may be stale."""
    slots, pool = layers.slots(), layers.pool
    pages = np.ascontiguousarray(slots[:, FIRST_LAYER:, 0])
    kept = (pages != layers.background).any(axis=1)
    slots, pages = slots[kept], pages[kept]
    # Most layers have no page in any brick once a world is at rest.
    columns = FIRST_LAYER + np.flatnonzero(pages.max(axis=0, initial=0) >= CONSTANT_PAGES)
    entries = np.maximum(slots.take(columns, axis=1), 0)  # without their spare pages
    loose = (entries[..., 0] >= CONSTANT_PAGES) & (entries[..., 1] == 0)
    if len(chosen := np.flatnonzero(loose.any(axis=1) & asleep(slots[:, 0, 0]))):
        entries[chosen] = _packed(layers, entries[chosen])
    slots[:, columns] = entries

    used = np.zeros(pool.capacity, bool)
    used[entries[..., 0]] = True
    used[:CONSTANT_PAGES] = False
    pages = np.flatnonzero(used)
    capacity = CONSTANT_PAGES + len(pages) + spare
    layers.set_slots(slots)
    pool.keep_only(pages)
    if capacity < 0.8 * pool.capacity and capacity * PAGE_COST < layers.scope.device.memory():
        pool.compact(pages, spare)
        renumbered = np.arange(len(used), dtype=np.int32)
        renumbered[pages] = np.arange(CONSTANT_PAGES, CONSTANT_PAGES + len(pages))
        slots[:, columns, 0] = renumbered[entries[..., 0]]
        layers.entries.write(slots, 1)
    if len(layers.entries) > 4 * len(slots) + 1024:
        layers.entries = layers.entries.resized(layers.scope, len(slots) + 1024)


def _packed(layers: Layers, entries: Array) -> Array:
    """In each of some bricks, moves the layers that take few bits into one page. Returns the new entries."""
    pages, codes = entries[..., 0], entries[..., 1].copy()
    loose = (pages >= CONSTANT_PAGES) & (codes == 0)
    codes[loose] = _codes(layers, pages[loose])
    bits = _BIT_LENGTHS[codes >> MASK_AT & 255]
    bits[bits > _WIDEST] = 0
    ends = np.cumsum(bits, axis=1, dtype=np.int32)
    moved = (bits > 0) & (ends <= _BITS)
    # The result overwrites a page that holds one of these layers and nothing else.
    moved &= ((moved & loose).any(axis=1) & (moved.sum(axis=1) > 1))[:, None]
    targets = pages[np.arange(len(pages)), (moved & loose).argmax(axis=1)]
    rows, columns = np.nonzero(moved)
    if not len(rows):
        return entries
    new_codes = codes[moved] & ~(255 << SHIFT_AT) | (ends - bits)[moved] << SHIFT_AT
    starts = np.flatnonzero(np.diff(rows, prepend=-1, append=len(pages))).astype(np.int32)
    moves = np.column_stack([entries[moved], targets[rows], new_codes]).astype(np.int32)
    with layers.scope.temporary() as scope:
        arrays = {"moves": DeviceArray.of(scope, moves), "starts": DeviceArray.of(scope, starts)}
        layers.kernels().pack(Work(len(starts) - 1, len(starts) - 1, 256), **layers.arguments, **arrays)
    entries[rows, columns] = moves[:, 2:]
    return entries


def _codes(layers: Layers, pages: Array) -> Array:
    """For each page, the shortest code that can hold it, with a shift of 0."""
    with layers.scope.temporary() as scope:
        found = DeviceArray.zeros(scope, (len(pages), 2), np.int32)
        work = Work(len(pages), len(pages), 256)
        layers.kernels().survey(work, **layers.arguments, pages=DeviceArray.of(scope, pages), ranges=found)
        least, most = found.read().T
    masks = (1 << _BIT_LENGTHS[most]) - 1
    return np.where(least == most, 1 << MASK_AT | most << SCALE_AT, masks << MASK_AT | 1 << SCALE_AT)
