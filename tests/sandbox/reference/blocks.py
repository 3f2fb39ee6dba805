"""Heat, reactions, ageing and the swirl of gases."""

import itertools

from tests.sandbox.reference.cells import divided, draw_for
from voxca.automata.sandbox import cell as c


def can_become(rules, place, state):
    sets = place.matter.phase == c.LIQUID and rules.fresh(state).phase == c.SOLID
    return not sets or (place.pooled and place.matter.mass >= c.HALF)


def become(rules, place, state):
    old, new = place.matter, rules.fresh(state)
    if state == old.state or not can_become(rules, place, state):
        return
    place.matter = new
    if new.is_air:
        return
    if new.kind == old.kind:
        new.phase = old.phase
    if not old.is_air:
        new.mass = old.mass
    if new.phase == c.SOLID:
        place.footing = 0
    else:
        new.velocity = old.velocity


def conduct(rules, one, other, draw):
    gap = one.warmth - other.warmth
    if abs(gap) > c.HEAT_SLACK:
        share = min(rules.trait(one, c.CONDUCTION), rules.trait(other, c.CONDUCTION)) // 2
        passed = (abs(gap) * share + draw % (c.CERTAIN // 2)) // (c.CERTAIN // 2) * (1 if gap > 0 else -1)
        one.warmth -= 0 if one.is_air else passed
        other.warmth += 0 if other.is_air else passed


def meet(rules, here, there, draw):
    one, other, words = here.matter, there.matter, rules.words
    pair = words[c.PAIRS + one.state * words[c.STATE_COUNT] + other.state]
    if pair & c.FEEDS_FIRST:
        one.age = 0
    if pair & c.FEEDS_SECOND:
        other.age = 0
    outcome = pair % c.FEEDS_FIRST
    while outcome and words[outcome]:
        if draw % c.CERTAIN < words[outcome]:
            dose = draw_for(draw, 0) % c.FULL
            for place, agent, state in ((here, other, words[outcome + 1]), (there, one, words[outcome + 2])):
                if agent.phase != c.LIQUID or agent.burning or dose < agent.mass:
                    become(rules, place, state)
            return
        outcome += c.OUTCOME


def swirl(rules, gas, at, time, draw):
    waves = ((17, 23, 7, -13), (-31, 19, 13, -14), (5, 21, -29, -11))
    phases = (sum(k * n for k, n in zip(wave, (*at, time), strict=True)) for wave in waves)
    first, second, third = (abs(phase % 1024 - 512) - 256 for phase in phases)
    wide, deep = rules.size[0] > 1, rules.size[2] > 1
    buoyancy = -c.SPEED // 2 if rules.is_denser(gas, rules.fresh(c.AIR)) else c.SPEED * 5 // 8
    x = (rules.words[c.WIND_X] + 8 * first + 5 * second) * wide
    y = buoyancy - 6 * first + 8 * second + 6 * third * deep
    z = (rules.words[c.WIND_Z] + 8 * third - 4 * second + 2 * first) * deep
    for axis, (goal, steps) in enumerate(((x, 8), (y, 4), (z, 8))):
        gas.set_velocity(axis, divided((steps - 1) * gas.velocity[axis] + goal, steps))
    rules.scatter(gas, draw, c.SPEED // 16)


def change(rules, place, at, time, draw):
    matter = place.matter
    warmth = matter.warmth
    hot, cold = warmth > rules.trait(matter, c.HEATED_AT), warmth < rules.trait(matter, c.COOLED_AT)
    product = rules.trait(matter, c.HEATED_INTO if hot else c.COOLED_INTO)
    turns = (hot or cold) and can_become(rules, place, product)
    if rules.trait(matter, c.KEEPS_WARM):
        matter.warmth = rules.trait(matter, c.WARMTH)
    if matter.phase == c.GAS:
        swirl(rules, matter, at, time, draw_for(draw, 0))
    age = matter.age + (rules.trait(matter, c.AGEING) + draw % c.CERTAIN) // c.CERTAIN
    if turns and draw < 2**30 // 8:
        become(rules, place, product)
        if place.matter.phase != c.GAS:
            place.matter.warmth = warmth
    elif age > c.MAX_AGE:
        residue = draw_for(draw, 1) % c.CERTAIN < rules.trait(matter, c.RESIDUE_CHANCE)
        become(rules, place, rules.trait(matter, c.RESIDUE if residue else c.REMAINS))
    else:
        matter.age = age


def step_block(rules, places, low, time, draws):
    x, y, z = low
    ats = {i: at for i in range(8) if (at := (x + i % 2, y + i // 2 % 2, z + i // 4)) in places}
    seed = draw_for(draw_for(draw_for(draws, z + 1), y + 1), x + 1)
    for i, k in itertools.combinations(sorted(ats, key=lambda i: i ^ seed % 8), 2):
        here, there, draw = places[ats[i]], places[ats[k]], draw_for(seed, 8 * i + k)
        if i ^ k in (1, 2, 4):
            conduct(rules, here.matter, there.matter, draw >> 15)
        meet(rules, here, there, draw)
    for i, at in ats.items():
        if not places[at].matter.is_air:
            change(rules, places[at], at, time, draw_for(seed, 9 * i))
