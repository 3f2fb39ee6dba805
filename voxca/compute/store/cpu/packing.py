"""The twins of survey.c and pack.c."""

import numpy as np

from voxca.compute.jit import serial
from voxca.compute.store.cpu.pages import WORDS, copy_page, decoder, read_page
from voxca.compute.store.layout import PAGE_BYTES
from voxca.core.grid import Array


@serial
def survey(first: int, last: int, pool0: Array, pages: Array, ranges: Array) -> None:
    for number in range(first, last):
        cells, below_least, most = pool0[pages[number]], np.uint8(255), np.uint8(0)
        for i in range(PAGE_BYTES):
            below_least, most = min(below_least, np.uint8(cells[i] - 1)), max(most, cells[i])
        ranges[number, 0], ranges[number, 1] = below_least + 1, most


@serial
def pack(first: int, last: int, pool0: Array, moves: Array, starts: Array) -> None:
    pool, words, packed = pool0.view(np.uint64), np.empty(WORDS, np.uint64), np.empty(WORDS, np.uint64)
    for brick in range(first, last):
        packed.fill(0)
        for move in moves[starts[brick] : starts[brick + 1]]:
            read_page(words, pool, move[0], move[1])
            shift, _, scale = decoder(move[3])
            for i in range(WORDS):
                packed[i] |= words[i] // scale << shift
        copy_page(pool[moves[starts[brick], 2]], packed)
