"""The twin of show.c."""

import numpy as np

from voxca.automata.growth.cpu.lanes import LANES, compete
from voxca.compute.jit import serial
from voxca.compute.store.cpu.pages import WORDS, put_brick, read_page
from voxca.compute.store.layout import FIRST_LAYER, PAGE_BYTES
from voxca.core.grid import Array


@serial
def show(
    first: int,
    last: int,
    slots: Array,
    entries: Array,
    pool0: Array,
    first_channel: int,
    channel_count: int,
    atlas: Array,
    volume_table: Array,
    volume_stamps: Array,
    volume_free: Array,
    volume_version: int,
) -> None:
    pool, words = pool0.view(np.uint64), np.empty((3, WORDS), np.uint64)
    heaviest, winners, cells = words[0].view(np.uint8), words[1].view(np.uint8), words[2].view(np.uint8)
    for number in range(first, last):
        slot = entries[slots[number]]
        channels = slot[FIRST_LAYER + first_channel :]
        read_page(words[0], pool, channels[0, 0], channels[0, 1])
        winners.fill(0)
        for channel in range(1, channel_count):
            if channels[channel, 0]:
                read_page(words[2], pool, channels[channel, 0], channels[channel, 1])
                for at in range(0, PAGE_BYTES, LANES):
                    compete(heaviest, winners, cells, at, channel)
        put_brick(atlas, volume_table, volume_free, slot[0, 0], words[min(channel_count - 1, 1)])
        volume_stamps[slot[0, 0]] = volume_version
        if channel_count > 1:
            slot[0, 1] = 0
