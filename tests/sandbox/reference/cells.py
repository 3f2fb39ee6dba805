"""Matter, which moves; places, which do not; and what every pass does to them."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from voxca.automata.sandbox import cell as c
from voxca.automata.sandbox import table
from voxca.compute.hashing import hash_pair


@dataclass
class Matter:
    kind: int
    burning: bool
    phase: int
    mass: int
    warmth: int = 0
    age: int = 0
    velocity: list = field(default_factory=lambda: [0, 0, 0])

    @property
    def state(self):
        return 2 * self.kind + self.burning

    @property
    def is_air(self):
        return self.kind == c.AIR

    @property
    def is_loose(self):
        return not self.is_air and self.phase != c.SOLID

    @property
    def rising(self):
        return self.velocity[1] > 0

    def same_liquid(self, other):
        return self.phase == c.LIQUID and self.kind == other.kind

    def passes(self, other):
        return other.phase == c.GAS and other.kind != self.kind

    def set_velocity(self, axis, speed):
        self.velocity[axis] = clamp(speed, -c.MAX_SPEED, c.MAX_SPEED)

    def copy(self, **changes):
        return replace(self, **{"velocity": list(self.velocity)} | changes)

    def mix_in(self, other, share):
        """Moves its velocity and warmth `share` 256ths of the way to another's."""
        for axis in range(3):
            self.velocity[axis] += divided((other.velocity[axis] - self.velocity[axis]) * share, 256)
        self.warmth += divided((other.warmth - self.warmth) * share, 256)


WALL = Matter(c.STONE, False, c.SOLID, c.FULL)


@dataclass
class Place:
    matter: Matter
    footing: int = 0
    pressure: int = 0
    sealed: bool = False
    stale: int = 0
    level: int = 0
    """Its pressure when it began to grow stale, roughly, and modulo 8."""

    def grow_stale(self):
        if not self.stale:
            self.level = (self.pressure >> c.LEVEL_STEP) % 8
        self.stale = min(self.stale + 1, c.STAGNANT)

    def freshen(self):
        self.stale = self.level = 0

    @property
    def supported(self):
        return bool(self.footing & c.SUPPORTED)

    @property
    def grounded(self):
        return bool(self.footing & c.GROUNDED)

    @property
    def pooled(self):
        return self.matter.phase == c.LIQUID and self.supported and not self.matter.rising


class Line(NamedTuple):
    places: list
    axis: int
    seed: int
    rounding: int

    def draw(self, j, purpose):
        return draw_for(self.seed, 4 * j + purpose)

    def cells_moved(self, speed):
        return (speed + self.rounding) // c.SPEED


def clamp(value, low, high):
    return min(max(value, low), high)


def divided(value, divisor):
    """Rounded towards zero."""
    return -(-value // divisor) if value < 0 else value // divisor


def draw_for(seed, index):
    return hash_pair(int(seed), int(index)) >> 2


def spread(draw, limit):
    return divided((2 * (draw % 256) - 255) * limit, 255)


def swap(here, there):
    here.matter, there.matter = there.matter, here.matter


class Rules:
    def __init__(self, rule, size):
        self.rule, self.size, self.words = rule, size, table.build(rule).words.tolist()
        self.materials = [rule.materials[name] for name in rule.kinds]
        self.densities = [rule.density(name) for name in rule.kinds]
        self.escaped = Counter()

    def material(self, matter):
        return self.materials[matter.kind]

    def trait(self, matter, trait):
        return self.words[c.FIRST_ROW + matter.state * c.ROW + trait]

    def fresh(self, state):
        matter = Matter(state // 2, bool(state % 2), c.GAS, c.FULL if state else 0)
        matter.phase, matter.warmth = self.trait(matter, c.FRESH) & c.PHASE_BITS, self.trait(matter, c.WARMTH)
        return matter

    def is_denser(self, matter, other):
        return self.densities[matter.kind] > self.densities[other.kind]

    def is_pressed(self, place):
        return place.pressure * c.WATER_WEIGHT > 2 * c.FULL * self.trait(place.matter, c.WEIGHT)

    def scatter(self, matter, draw, limit):
        x, z = spread(draw, limit) * (self.size[0] > 1), spread(draw >> 8, limit) * (self.size[2] > 1)
        if x * x + z * z > limit * limit:
            x, z = divided(2 * x, 3), divided(2 * z, 3)
        matter.set_velocity(0, matter.velocity[0] + x)
        matter.set_velocity(2, matter.velocity[2] + z)

    def pour(self, here, there, wanted):
        source, held, pooled = here.matter, there.matter.mass, there.pooled
        amount = min(wanted, c.MAX_MASS - held)
        if amount <= 0:
            return 0
        if there.matter.is_air:
            there.matter = source.copy()
        there.matter.mix_in(source, amount * 256 // (held + amount))
        if pooled:
            there.matter.velocity[1] = min(there.matter.velocity[1], 0)
        there.matter.mass = held + amount
        source.mass -= amount
        if source.mass == 0:
            here.matter = self.fresh(c.AIR)
        return amount

    def shock_after(self, matter, shock):
        if matter.state == self.words[c.BLAST_STATE]:
            return min(shock + c.SPEED, 3 * c.SPEED)
        if matter.phase == c.SOLID:
            return 0
        return max(shock - (c.SPEED * 3 // 8 if matter.phase == c.GAS else c.SPEED // 16), 0)
