"""Turns a rule's settings, materials and reactions into the one array of numbers that stepping reads."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from voxca.automata.sandbox import cell, looks
from voxca.automata.sandbox.cell import AIR, BURNING, CERTAIN, DEGREE, KIND_SHIFT, NEVER, SPEED
from voxca.automata.sandbox.rule import PHASES, UNCHANGED, Material, SandboxRule
from voxca.core.grid import Array

_PHASE_BITS = {"solid": cell.SOLID, "powder": cell.POWDER, "liquid": cell.LIQUID, "gas": cell.GAS}
_FLAME_CHANCE = 0.25
"""Each step, that something burning in place sends a flame into the air beside it."""
_BLAST_STEPS = 3
_MEETINGS = 0.5
"""How often in a step two cells that share a face meet."""

_Outcome = tuple[int, int, int, int, float]
"""Two states, what each becomes, and the chance."""


@dataclass(frozen=True)
class Table:
    words: Array
    """int32, in the parts that `cell` lists."""
    names: tuple[str, ...]
    """The material of each kind."""

    def trait(self, trait: int) -> Array:
        """For each state."""
        return self.words[cell.FIRST_ROW + trait : cell.PAIRS : cell.ROW]

    @cached_property
    def inert(self) -> Array:
        """For each of the 256 kinds, whether a new cell of it does nothing until it is touched."""
        matter, _, heat, _ = self.fresh(np.arange(256))
        still = (matter & cell.PHASE_BITS == cell.SOLID) | (matter & cell.KIND_BITS == 0)
        return still & (matter & cell.LIVELY == 0) & (heat == 0)

    def extends(self, other: "Table") -> bool:
        """Whether it starts with the other's kinds, and new cells of those are the same in both."""
        count, states = len(other.names), len(other.names) << KIND_SHIFT
        return (
            self.names[:count] == other.names
            and np.array_equal(self.trait(cell.FRESH)[:states], other.trait(cell.FRESH)[:states])
            and np.array_equal(self.inert[:count], other.inert[:count])
        )

    def fresh(self, kinds: Array, burning: Array | bool = False) -> Array:
        """The words [WORDS, ...] of new, still cells of some kinds."""
        states = kinds.astype(np.int32) << KIND_SHIFT | burning
        matter = self.trait(cell.FRESH)[states]
        return np.stack([matter, 0 * matter, self.trait(cell.WARMTH)[states] << 16, 0 * matter])


def build(rule: SandboxRule) -> Table:
    count = len(rule.kinds) << KIND_SHIFT
    words = np.zeros(cell.PAIRS + count * count, np.int64)
    rows = words[cell.FIRST_ROW : cell.PAIRS].reshape(cell.STATES, cell.ROW)
    for state in range(count):
        for trait, value in _traits(rule, state).items():
            rows[state, trait] = value
    densities = [rule.density(name) for name in rule.kinds]
    rows[:count, cell.RANK] = np.searchsorted(sorted(densities[: len(rule.materials)]), densities).repeat(2)
    rows[:count, cell.OTHER_LOOK] = looks.other_looks(rule)

    pairs = words[cell.PAIRS :].reshape(count, count)
    outcomes = _list_outcomes(rule, pairs, len(words))
    fed = [state for state, _, material in _unlit(rule) if material.fed_by_fuel]
    fuels = [state for state, _, material in _unlit(rule) if material.flammability]
    fuels += [state | BURNING for state in fuels]
    pairs[np.ix_(fed, fuels)] |= cell.FEEDS_FIRST
    pairs[np.ix_(fuels, fed)] |= cell.FEEDS_SECOND
    rows[:count][_lively(rows[:count], pairs != 0), cell.FRESH] |= cell.LIVELY

    angle = math.radians(rule.wind_direction)
    words[cell.EROSION] = round(rule.erosion * 256)
    words[cell.WIND_X] = round(rule.wind * math.cos(angle) * SPEED)
    words[cell.WIND_Z] = round(rule.wind * math.sin(angle) * SPEED)
    words[cell.OPEN_SKY] = rule.sky == "open"
    words[cell.BLAST_STATE] = _state(rule, "fire") | BURNING
    words[cell.STATE_COUNT] = count
    return Table(np.concatenate([words, outcomes]).astype(np.int32), rule.kinds)


def _state(rule: SandboxRule, name: str) -> int:
    """Of a material that is not burning. A rule with no fire has air in its place."""
    return rule.type_names.index(name) << KIND_SHIFT if name in rule.materials else AIR


def _unlit(rule: SandboxRule) -> list[tuple[int, str, Material]]:
    """The state, the material's name and the material of each kind but air."""
    return [(kind << KIND_SHIFT, name, rule.materials[name]) for kind, name in enumerate(rule.kinds) if kind]


def _alight(rule: SandboxRule, state: int, material: Material) -> int:
    """The state of a material that has just caught fire."""
    if material.explodes:
        return _state(rule, "fire") | BURNING
    return state | BURNING if material.burn_time else _state(rule, "fire")


def _traits(rule: SandboxRule, state: int) -> dict[int, int]:
    name = rule.kinds[state >> KIND_SHIFT]
    material, density = rule.materials[name], rule.density(name)
    mass = 0 if state == AIR else cell.FULL << cell.MASS_SHIFT
    traits = {
        cell.FRESH: state | mass | _PHASE_BITS[material.phase],
        cell.WEIGHT: min(max(round(density / 1000 * cell.WATER_WEIGHT), 1), 32 * cell.WATER_WEIGHT),
        cell.DRAG: round(SPEED * (1 / 256 + material.viscosity**3 / 2)),
        cell.CONDUCTION: round(material.conductivity * CERTAIN / 2),
        cell.HEATED_AT: NEVER,
        cell.COOLED_AT: -NEVER,
    }
    if state == AIR:
        return traits
    return traits | (_while_burning(rule, name) if state & BURNING else _while_unlit(rule, state, material))


def _above_air(rule: SandboxRule, celsius: float | None) -> int:
    return 0 if celsius is None else round((celsius - rule.air_temperature) * DEGREE)


def _ageing(lifetime: float) -> int:
    return round(CERTAIN * (cell.MAX_AGE + 1) / max(lifetime, 1)) if lifetime else 0


def _while_unlit(rule: SandboxRule, state: int, material: Material) -> dict[int, int]:
    traits = {
        cell.WARMTH: _above_air(rule, material.temperature),
        cell.KEEPS_WARM: material.ignites and material.temperature is not None,
        cell.AGEING: _ageing(material.lifetime),
        cell.REMAINS: _state(rule, material.remains),
    }
    heated = [(change.to, _state(rule, change.into)) for change in [material.heated] if change]
    if material.flash_point is not None and rule.reactivity:
        heated.append((material.flash_point, _alight(rule, state, material)))
    if heated:
        celsius, traits[cell.HEATED_INTO] = min(heated)
        traits[cell.HEATED_AT] = _above_air(rule, celsius)
    if material.cooled:
        traits[cell.COOLED_AT] = _above_air(rule, material.cooled.to)
        traits[cell.COOLED_INTO] = _state(rule, material.cooled.into)
    return traits


def _while_burning(rule: SandboxRule, name: str) -> dict[int, int]:
    """Fire that burns is a blast. A pool burns cooler than its flames, so it burns from the surface down."""
    material, flame = rule.materials[name], rule.materials.get("fire", rule.materials["air"])
    warmth = _above_air(rule, flame.temperature)
    return {
        cell.WARMTH: warmth // (8 if material.phase == "liquid" else 3),
        cell.KEEPS_WARM: 1,
        cell.AGEING: _ageing(_BLAST_STEPS if name == "fire" else material.burn_time or 1),
        cell.REMAINS: _state(rule, "fire"),
        cell.RESIDUE: _state(rule, material.residue),
        cell.RESIDUE_CHANCE: round(material.residue_chance * CERTAIN),
    }


def _lively(rows: Array, meets: Array) -> Array:
    """Marks one state in every pair that reacts, sparing common ones such as water where it can."""
    lively = (rows[:, cell.AGEING] > 0) | (rows[:, cell.FRESH] & cell.PHASE_BITS == cell.GAS)
    lively |= (rows[:, cell.KEEPS_WARM] > 0) | (rows[:, cell.HEATED_AT] < 0) | (rows[:, cell.COOLED_AT] > 0)
    lively[AIR] = False
    for state in reversed(range(len(rows))):
        lively[state] |= (meets[state, : state + 1] & ~lively[: state + 1]).any()
    return lively


def _list_outcomes(rule: SandboxRule, pairs: Array, start: int) -> list[int]:
    """The outcomes of each meeting, either way round, with their places written into `pairs`."""
    meetings = defaultdict(list)
    for first, second, one, other, chance in (*_listed(rule), *_burning(rule)):
        if (chance := chance * rule.reactivity / _MEETINGS) > 0 and (first, second) != (one, other):
            meetings[first, second].append((one, other, chance))
            if first != second:
                meetings[second, first].append((other, one, chance))
    outcomes: list[int] = []
    for pair, choices in meetings.items():
        pairs[pair] = start + len(outcomes)
        scale = CERTAIN / max(sum(chance for _, _, chance in choices), 1)
        threshold = 0.0
        for one, other, chance in choices:
            threshold += chance * scale
            outcomes += [max(round(threshold), 1), one, other]
        outcomes.append(0)
    return outcomes


def _states(rule: SandboxRule, word: str, spared: tuple[str, ...] = ()) -> list[int]:
    """What a phase's or a material's name stands for. What burns in place counts as fire."""
    if word in PHASES:
        return [state for state, name, each in _unlit(rule) if each.phase == word and name not in spared]
    states = [kind << KIND_SHIFT for kind, name in enumerate(rule.kinds) if name == word]
    if word == "fire":
        states += [state | BURNING for state, name, each in _unlit(rule) if each.burn_time or name == "fire"]
    return states


def _material(rule: SandboxRule, state: int) -> Material:
    return rule.materials[rule.kinds[state >> KIND_SHIFT]]


def _listed(rule: SandboxRule) -> Iterator[_Outcome]:
    def product(state: int, source: str, result: str) -> int:
        if result == UNCHANGED or (result == source and source not in PHASES):
            return state
        put_out = state & BURNING and result == "air" and _material(rule, state).phase in ("solid", "powder")
        return state & ~BURNING if put_out else _state(rule, result)

    for _, reaction in sorted(rule.reactions.items()):
        (left, right), (new_left, new_right) = reaction.between, reaction.into
        seconds = _states(rule, right, reaction.spares)
        for first in _states(rule, left, reaction.spares):
            for second in seconds:
                one, other = product(first, left, new_left), product(second, right, new_right)
                yield first, second, one, other, reaction.chance


def _burning(rule: SandboxRule) -> Iterator[_Outcome]:
    if "fire" not in rule.materials:
        return
    fire, *embers = _states(rule, "fire")
    burners = [
        state for name, each in rule.materials.items() if each.ignites for state in _states(rule, name)
    ]
    for fuel, _, material in _unlit(rule):
        alight = _alight(rule, fuel, material)
        for burner in burners if material.flammability else ():
            if burner != fuel | BURNING or material.phase != "liquid":  # only flames light a pool
                yield burner, fuel, burner, alight, material.flammability
    for ember in embers:
        yield ember, AIR, ember, fire, _FLAME_CHANCE
