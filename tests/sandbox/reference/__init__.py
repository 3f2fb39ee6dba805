"""The sandbox's step in plain Python: one object for each cell, every line in every step, and no bricks.

It shares only the constants and the table of traits with the product, and defines the right answer.
"""

import itertools

import numpy as np
from scipy import ndimage

from tests.sandbox.reference.blocks import step_block
from tests.sandbox.reference.cells import Line, Matter, Place, Rules, draw_for
from tests.sandbox.reference.columns import footing_on, step_column
from tests.sandbox.reference.rows import step_segment
from voxca.automata.sandbox import cell as c
from voxca.compute.hashing import hash_pair

BLOCK_OFFSETS = ((0, 0, 0), (1, 1, 1), (1, 0, 0), (0, 1, 1), (0, 1, 0), (1, 0, 1), (0, 0, 1), (1, 1, 0))
CUTS = (0, 16, 11, 27, 22, 6, 1, 17)


class Reference:
    def __init__(self, rule, types, seed):
        self.rules, self.seed, self.generation = Rules(rule, types.shape[::-1]), seed, 0
        self.size = self.rules.size
        self.places = {
            (x, y, z): Place(self.rules.fresh(int(kind) * 2)) for (z, y, x), kind in np.ndenumerate(types)
        }

    def step(self):
        rules, size, time = self.rules, self.size, self.generation % c.SPEED
        seed = hash_pair(self.seed, self.generation)
        if rules.rule.collapse and self.generation % 32 == 0:
            self.collapse()
        for (x, y, z), place in self.places.items():
            if place.matter.is_air:
                place.footing = footing_on(self.places[x, y - 1, z]) if y else c.FOOTING

        offsets = np.array(BLOCK_OFFSETS[time % 8]) * (1, 1, size[2] > 1)
        for low in itertools.product(
            *(range(-offset, side, 2) for offset, side in zip(offsets, size, strict=True))
        ):
            step_block(rules, self.places, low, time, hash_pair(seed, 3) >> 2)
        for axis in (0,) if size[2] == 1 else (0, 2) if self.generation % 2 else (2, 0):
            for (_, y, _), line in self.lines(axis, seed, time):
                cut = (
                    self.seed + CUTS[time % 8] + 16 * (y % 2) + 8 * (y // 2 % 2) + 3 * (y // 4)
                ) % c.SEGMENT
                for start in range(cut - c.SEGMENT, size[axis], c.SEGMENT):
                    step_segment(rules, line, max(start, 0), min(start + c.SEGMENT, size[axis]))
        for _, line in self.lines(1, seed, time):
            step_column(rules, line)
        self.generation += 1

    def lines(self, axis, seed, time):
        for x, y, z in (at for at in self.places if at[axis] == 0):
            ats = (
                (x + j * (axis == 0), y + j * (axis == 1), z + j * (axis == 2))
                for j in range(self.size[axis])
            )
            own = draw_for(draw_for(draw_for(hash_pair(seed, axis) >> 2, z), y), x)
            rounding = (draw_for(x + y, z + y * 32768) + time * c.GOLDEN) % c.SPEED
            yield (x, y, z), Line([self.places[at] for at in ats], axis, own, rounding)

    def collapse(self):
        phase = self.array(lambda place: place.matter.phase)
        falls = self.array(lambda place: self.rules.material(place.matter).falls)
        solid, powder = phase == c.SOLID, phase == c.POWDER
        held, before = solid & ~falls, None
        held[:, 0] = (solid | powder)[:, 0]
        while not np.array_equal(held, before):
            before = held.copy()
            held |= solid & ndimage.binary_dilation(held & solid, np.ones((3, 3, 3)))
            held[:, 1:] |= (solid | powder)[:, 1:] & held[:, :-1]
        for z, y, x in np.argwhere(solid & ~held):
            self.places[x, y, z].matter.phase = c.POWDER

    def array(self, value):
        values = [value(place) for place in self.places.values()]
        return np.array(values).reshape(self.size[::-1])

    def fields(self):
        def of_matter(value):
            return self.array(lambda place: value(place.matter))

        def pooled_as(kind):
            return of_matter(lambda m: m.mass * (m.kind == kind and not m.burning))

        def named(matter: Matter):
            return matter.kind not in (c.AIR, c.WATER, c.OIL) or matter.burning

        return {
            "material": of_matter(lambda m: m.kind * named(m)),
            "burning": of_matter(lambda m: m.burning),
            "age": of_matter(lambda m: m.age),
            "amount": of_matter(lambda m: m.mass * (named(m) and m.mass != c.FULL)),
            "water": pooled_as(c.WATER),
            "oil": pooled_as(c.OIL),
            "pressure": self.array(lambda place: place.pressure),
            "stagnation": self.array(lambda place: 8 * place.stale + place.level),
            **{
                f"velocity_{name}": of_matter(lambda m, a=axis: m.velocity[a] / c.SPEED)
                for axis, name in enumerate("xyz")
            },
            "temperature": of_matter(lambda m: m.warmth / c.DEGREE),
        }
