"""Turns a rule's materials and reactions into the one array of numbers that stepping reads."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from voxca.automata.sandbox import cell
from voxca.automata.sandbox.cell import AIR, CERTAIN, EMBER, KINDS, OIL, WALL, WATER
from voxca.automata.sandbox.rule import PHASES, UNCHANGED, SandboxRule
from voxca.core.grid import Array
from voxca.core.look import Look, Palette, blend

_OPEN_CELLS = {AIR: 0, WATER: cell.FULL, OIL: cell.FULL << cell.OIL_SHIFT}
_FLAME_CHANCE = 0.5
"""Each step, that something burning in place sends a flame into the air beside it."""
_AGES_A_PASS = 4
"""A life has eight ages, and a step two passes."""

_Outcome = tuple[int, int, int, int, float]
"""Two kinds, what each becomes, and the chance."""


@dataclass(frozen=True)
class Table:
    words: Array
    """int32, in the parts that `cell` lists."""
    open_reacts: bool
    """Whether air, water and oil react among themselves, so that no block can be passed over."""
    erosion: int
    """A chance in 256."""

    @property
    def fresh(self) -> Array:
        return self.words[cell.FRESH : cell.FRESH + KINDS]


def build(rule: SandboxRule) -> Table:
    names = rule.type_names
    words = np.zeros(cell.OUTCOMES, np.int64)
    ranks = _ranks(rule)
    words[cell.FRESH + WALL] = _whole(WALL, "solid", 0)
    for kind, name in enumerate(names):
        material = rule.materials[name]
        words[cell.FRESH + kind] = _OPEN_CELLS.get(kind, _whole(kind, material.phase, ranks[name]))
        words[cell.AGEING + kind] = _ageing(material.lifetime)
        words[cell.REMAINS + kind] = names.index(material.remains)
        if kind != AIR:
            words[cell.FRESH + EMBER + kind] = _whole(EMBER + kind, material.phase, ranks[name])
            words[cell.AGEING + EMBER + kind] = _ageing(material.burn_time or 1)
            words[cell.REMAINS + EMBER + kind] = names.index("fire") if "fire" in names else AIR

    pairs = words[cell.PAIRS :].reshape(KINDS, KINDS)
    outcomes = _list_outcomes(rule, pairs)
    fed = [kind for kind, name in enumerate(names) if rule.materials[name].fed_by_fuel]
    fuels = [kind for kind, name in enumerate(names) if rule.materials[name].flammability]
    fuels += [EMBER + kind for kind in fuels]
    pairs[np.ix_(fed, fuels)] |= cell.FEEDS_FIRST
    pairs[np.ix_(fuels, fed)] |= cell.FEEDS_SECOND

    lively = _lively(words[cell.AGEING : cell.AGEING + KINDS] > 0, pairs != 0)
    words[cell.FRESH : cell.FRESH + KINDS][lively] |= cell.LIVELY
    open_reacts = bool(pairs[np.ix_(list(_OPEN_CELLS), list(_OPEN_CELLS))].any())
    return Table(np.concatenate([words, outcomes]).astype(np.int32), open_reacts, round(rule.erosion * 256))


def _whole(kind: int, phase: str, rank: int) -> int:
    traits = PHASES.index(phase) << cell.PHASE_SHIFT | rank << cell.RANK_SHIFT
    return cell.WHOLE | traits | kind << cell.KIND_SHIFT | cell.AMOUNT_MASK


def _ageing(lifetime: float) -> int:
    return round(CERTAIN * min(_AGES_A_PASS / lifetime, 1)) if lifetime else 0


def _ranks(rule: SandboxRule) -> dict[str, int]:
    """Air, oil and water have fixed ranks, and the other densities are spread between them in order."""
    densities = sorted({rule.density(name) for name in rule.materials})
    anchors = [-1, *(densities.index(rule.density(name)) for name in ("air", "oil", "water")), len(densities)]
    fixed = [-1, cell.AIR_RANK, cell.OIL_RANK, cell.WATER_RANK, cell.RANK_MASK]
    ranks = np.interp([densities.index(rule.density(name)) for name in rule.materials], anchors, fixed)
    return dict(zip(rule.materials, np.maximum(ranks.round(), 0).astype(int).tolist(), strict=True))


def _lively(ages: Array, meets: Array) -> Array:
    """Marks a whole cell in every pair that reacts, sparing common ones such as sand where it can."""
    lively = ages | meets[:, list(_OPEN_CELLS)].any(axis=1)
    lively[list(_OPEN_CELLS)] = False
    for kind in reversed(range(KINDS)):
        lively[kind] |= kind not in _OPEN_CELLS and (meets[kind] & ~lively).any()
    return lively


def _list_outcomes(rule: SandboxRule, pairs: Array) -> list[int]:
    """The outcomes of each meeting, either way round, with their places written into `pairs`."""
    meetings = defaultdict(list)
    for first, second, one, other, chance in (*_listed(rule), *_burning(rule)):
        if chance * rule.reactivity > 0 and (first, second) != (one, other):
            meetings[first, second].append((one, other, chance * rule.reactivity))
            if first != second:
                meetings[second, first].append((other, one, chance * rule.reactivity))
    outcomes: list[int] = []
    for pair, choices in meetings.items():
        pairs[pair] = cell.OUTCOMES + len(outcomes)
        scale = CERTAIN / max(sum(chance for _, _, chance in choices), 1)
        threshold = 0.0
        for one, other, chance in choices:
            threshold += chance * scale
            outcomes.append(max(round(threshold), 1) << 14 | one << 7 | other)
        outcomes.append(0)
    return outcomes


def _kinds(rule: SandboxRule, word: str) -> list[int]:
    """The kinds that a material's or a phase's name stands for. What burns in place counts as fire."""
    materials = [rule.materials[name] for name in rule.type_names]
    if word in PHASES:
        return [kind for kind, material in enumerate(materials) if material.phase == word and kind != AIR]
    embers = [EMBER + kind for kind, material in enumerate(materials) if material.burn_time and kind != AIR]
    return [rule.type_names.index(word), *(embers if word == "fire" else ())]


def _listed(rule: SandboxRule) -> Iterator[_Outcome]:
    def product(kind: int, source: str, result: str) -> int:
        return kind if result in (UNCHANGED, source) else rule.type_names.index(result)

    for _, reaction in sorted(rule.reactions.items()):
        (left, right), (new_left, new_right) = reaction.between, reaction.into
        for first in _kinds(rule, left):
            for second in _kinds(rule, right):
                one, other = product(first, left, new_left), product(second, right, new_right)
                yield first, second, one, other, reaction.chance


def _burning(rule: SandboxRule) -> Iterator[_Outcome]:
    if "fire" not in rule.materials:
        return
    fire, *embers = _kinds(rule, "fire")
    burners = [
        kind for name in rule.type_names if rule.materials[name].ignites for kind in _kinds(rule, name)
    ]
    for fuel, name in enumerate(rule.type_names):
        material = rule.materials[name]
        for burner in burners:
            if burner == EMBER + fuel and material.phase == "liquid":
                continue  # only flames light a pool, so it burns from the surface down
            yield burner, fuel, burner, EMBER + fuel if material.burn_time else fire, material.flammability
    for ember in embers:
        yield ember, AIR, ember, fire, _FLAME_CHANCE


def palette(rule: SandboxRule) -> Palette:
    """A look for each kind, and then for films of water and oil."""
    materials = [rule.materials[name] for name in rule.type_names]
    looks = [Look(m.colour, m.shaded, m.texture, m.roughness, m.glow) for m in materials]
    flame = looks[rule.type_names.index("fire")] if "fire" in rule.materials else looks[AIR]
    spare = [looks[AIR]] * (EMBER - len(looks))
    embers = [
        Look(
            blend(flame.colour, flame.shaded or flame.colour, 0.4),
            blend(look.colour, "#801000", 0.7),
            "grain",
            0.3,
            flame.glow,
        )
        for look in looks
    ]
    films = [
        Look(blend(looks[AIR].colour, looks[kind].colour, 0.15), looks[kind].colour, "plain", 0)
        for kind in (WATER, OIL)
    ]
    return (*looks, *spare, *embers, *spare, *films)
