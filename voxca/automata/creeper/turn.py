"""A turn of the units and emitters.

It runs on the host, whatever the back end, and fetches only the cells that the pieces can see.
"""

import math

import numpy as np

from voxca.automata.creeper.ground import Ground
from voxca.automata.creeper.pieces import HEALTH, Pieces, Unit, disc, scale, squared_distance
from voxca.automata.creeper.rule import CreeperRule
from voxca.automata.creeper.walking import March
from voxca.automata.creeper.words import FILM, FULL, fluid_of
from voxca.core.grid import Array, Size

TURN = 8
"""Generations from one turn to the next."""
_MOUTH = 4
"""The radius over which an emitter adds fluid."""
_DROWNING = 2
"""Health lost in a turn under fluid. A unit out of it regains 1."""


def reach(rule: CreeperRule, size: Size) -> int:
    return math.ceil(rule.reach * scale(size))


def take_turn(pieces: Pieces, ground: Ground, rule: CreeperRule, size: Size, turn: int) -> None:
    if pieces.emitters:
        _emit(pieces, ground, rule, size)
    if not pieces.units:
        return
    speed = rule.speed * scale(size)
    strides = int((turn + 1) * speed) - int(turn * speed)
    if strides and any(unit.goal for unit in pieces.units):
        March(pieces.units, ground, int(rule.wading * FULL)).run(strides)
    _fight(pieces, ground, rule, size)
    pieces.units = [unit for unit in pieces.units if unit.health > 0]


def _emit(pieces: Pieces, ground: Ground, rule: CreeperRule, size: Size) -> None:
    radius, output = math.ceil(_MOUTH * scale(size)), int(rule.output * scale(size) * FULL)
    mouths = [disc(emitter.cell, radius, size) for emitter in pieces.emitters]
    cells = np.concatenate(mouths)
    distinct, shares = _merged(cells, [np.full(len(mouth), output // len(mouth)) for mouth in mouths])
    pieces.emitted += ground.pour(cells[distinct], shares, up_to=int(rule.head * FULL))


def _fight(pieces: Pieces, ground: Ground, rule: CreeperRule, size: Size) -> None:
    radius, firepower = reach(rule, size), int(rule.firepower * scale(size) * FULL)
    ranges = [disc(unit.cell, radius, size) for unit in pieces.units]
    seen = np.concatenate(ranges)
    taken = ground.take(seen)
    hit, amounts, end = [], [], 0
    for unit, cells in zip(pieces.units, ranges, strict=True):
        start, end = end, end + len(cells)
        fluid = fluid_of(taken[start:end])
        submerged = fluid[0] > int(rule.wading * FULL)
        unit.health = min(unit.health + (-_DROWNING if submerged else 1), HEALTH)
        unit.target = None
        if not firepower:
            continue
        if (wet := np.flatnonzero(fluid >= FILM)).size:
            amounts.append(_spend(firepower, fluid[wet]))
            hit.append(start + wet[: len(amounts[-1])])
            z, x = divmod(int(cells[wet[0]]), size[0])
            unit.target = (x, z)
        _shoot_emitter(unit, pieces, radius)
    if hit:
        shot = np.concatenate(hit)
        distinct, losses = _merged(seen[shot], amounts)
        pieces.shot -= ground.pour(seen[shot[distinct]], -losses, taken=taken[shot[distinct]])


def _spend(firepower: int, fluid: Array) -> Array:
    """What a shot takes from each cell in order, for as many as it reaches."""
    before = np.cumsum(fluid, dtype=np.int64) - fluid
    reached = before.searchsorted(firepower)
    return np.minimum(fluid[:reached], firepower - before[:reached])


def _shoot_emitter(unit: Unit, pieces: Pieces, radius: int) -> None:
    nearest = min(pieces.emitters, key=lambda e: squared_distance(e.cell, unit.cell), default=None)
    if nearest and squared_distance(nearest.cell, unit.cell) <= radius * radius:
        nearest.health -= 1
        unit.target = nearest.cell
        pieces.emitters = [emitter for emitter in pieces.emitters if emitter.health > 0]


def _merged(cells: Array, amounts: list[Array]) -> tuple[Array, Array]:
    """One place in the list for each distinct cell, and the sum of that cell's amounts."""
    _, distinct, places = np.unique(cells, return_index=True, return_inverse=True)
    return distinct, np.bincount(places, np.concatenate(amounts)).astype(np.int64)
