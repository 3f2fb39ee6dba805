"""Pressure along rows, and horizontal motion."""

import itertools

from tests.sandbox.reference.cells import WALL, Place, clamp, divided, spread, swap
from voxca.automata.sandbox import cell as c


def in_chain(place):
    return place.pooled and place.pressure > 0


def is_shaft(place):
    return place.matter.phase == c.LIQUID and not place.supported and place.matter.mass >= c.FULL


def outlet(place, beside):
    if beside is None:
        return 0
    if beside.matter.phase == c.SOLID or is_shaft(beside):
        return c.WALL
    is_open = beside.matter.phase == c.GAS or (beside.matter.phase == c.LIQUID and not beside.pooled)
    return place.pressure if is_open and place.matter.mass >= c.FILM else 0


def running_excess(values, mean, active):
    """From 0, the running sum of how far some values exceed a mean."""
    return [0, *itertools.accumulate((value - mean) * active for value in values)]


def press(rules, line, start, end, before, after, hemmed):
    chain, count = line.places[start:end], end - start
    pressures = [place.pressure for place in chain]
    excesses = [(place.matter.mass - c.FULL) * place.sealed for place in chain]
    mean = sum(pressures) // count
    sealed, rise = any(place.sealed for place in chain), max(pressures) - min(pressures)
    sloping = rise > (c.PIPE_SLACK if sealed else c.PRESSURE_SLACK) + min(pressures) // 1024
    crowded = max(excesses) - min(excesses) > c.MASS_SLACK
    confined, stagnant = hemmed or sealed, all(place.stale == c.STAGNANT for place in chain)
    sloping &= not (confined and stagnant and max(before, after) <= 0)
    crowded &= any(place.sealed and place.stale < c.STAGNANT for place in chain)
    stales = confined and (sloping or crowded) and line.draw(start, 3) % c.STALING == 0
    heads = running_excess(pressures, mean, sloping)
    crowds = running_excess([excess * count for excess in excesses], sum(excesses), crowded)

    both, piped = before > 0 and after > 0, chain[-1 if after > before else 0].sealed
    mouth = min(max(count // 2, 1) if both else count, 4 + (0 if piped else mean // (3 * c.FULL)))
    back, forth = (max(pressure, 0) * c.THRUST // mouth for pressure in (before, after))
    if both and count == 1:
        back, forth = (back, 0) if line.draw(start, 0) % 2 else (0, forth)
    rough = min(rise // c.FULL * max(mean // c.FULL - c.SHALLOW, 0) // 32, c.SPEED // 4)
    for j, place in enumerate(chain):
        force, weight = divided(heads[j] + heads[j + 1], 16) * 3, rules.trait(place.matter, c.WEIGHT)
        if force and not sealed and abs(force) < c.LEAST_PUSH * weight:
            force = c.LEAST_PUSH * weight * (-1 if force < 0 else 1)
        force += forth * (j >= count - mouth) - back * (j < mouth)
        push = divided(force, weight) + divided(crowds[j] + crowds[j + 1], 8 * count)
        wall = min(j if before == c.WALL else 16, count - 1 - j if after == c.WALL else 16, 16)
        thinness = max(c.FULL - place.matter.mass, 0)
        braking = thinness // 3 if place.sealed else min(place.pressure // 1024, 100) * (16 - wall) + rough
        drag = rules.trait(place.matter, c.DRAG) + c.BED_DRAG * place.grounded + braking
        speed = clamp(place.matter.velocity[line.axis] + push, -2 * c.MAX_SPEED, 2 * c.MAX_SPEED)
        slowed = max(abs(speed) - abs(speed) * drag // c.SPEED - 1, 0)
        place.matter.set_velocity(line.axis, -slowed if speed < 0 else slowed)

    resistance = min(8 + mean // (c.FULL // 32), 128 + mean // (c.FULL // 4))
    masses = [place.matter.mass for place in chain]
    for j, (here, there) in enumerate(itertools.pairwise(chain)):
        divisor = resistance * (1 + rules.trait(here.matter, c.DRAG) // 32)
        pushed = -(-abs(heads[j + 1]) // divisor) * (-1 if heads[j + 1] < 0 else 1)
        most_back = min(masses[j + 1], c.MAX_MASS - masses[j]) // 3
        most_forth = min(masses[j], c.MAX_MASS - masses[j + 1]) // 3
        seepage = clamp(pushed + divided(crowds[j + 1], count), -most_back, most_forth)
        here.matter.mass -= seepage
        there.matter.mass += seepage
    for place in chain:
        if sloping and place.sealed and abs(place.pressure - mean) > c.MEAN_SLACK:
            place.pressure = mean
        if stales:
            place.grow_stale()
        if abs(place.matter.velocity[line.axis]) > c.FRESHENING:
            place.freshen()


def slips(rules, here, there):
    matter, beside = here.matter, there.matter
    if not here.supported or matter.rising:
        return False
    if matter.phase == c.LIQUID:
        contrast = abs(rules.trait(matter, c.WEIGHT) - rules.trait(beside, c.WEIGHT))
        pressed = here.pressure - there.pressure > 13 * contrast + c.FULL // 8
        pressed &= min(here.stale, there.stale) < c.STAGNANT
        return pressed and rules.is_pressed(here) and in_chain(there) and not matter.same_liquid(beside)
    if matter.phase != c.POWDER:
        return False
    if beside.phase == c.GAS:
        return there.footing < here.footing
    return (
        beside.phase == c.LIQUID and here.grounded and not there.grounded and rules.is_denser(matter, beside)
    )


def bump(rules, axis, here, there, way, draw):
    matter, other = here.matter, there.matter
    speed = matter.velocity[axis]
    if matter.phase == c.GAS:
        matter.velocity[axis] = divided(-speed, 2)
    elif other.phase == c.SOLID or (other.phase == c.POWDER and there.grounded):
        matter.velocity[axis] = divided(speed, 2) if here.pooled else 0
        if matter.phase == c.LIQUID and not here.pooled:
            matter.set_velocity(1, matter.velocity[1] + spread(draw, abs(speed)))
    elif here.pooled and there.pooled:
        matter.velocity[axis] = 0
    elif (closing := (speed - other.velocity[axis]) * way) > 0:
        matter.velocity[axis] -= way * (closing // 2)
        other.velocity[axis] += way * (closing // 2)
        if (
            c.LIQUID in (matter.phase, other.phase)
            and draw % c.SPEED < closing
            and rules.is_denser(matter, other)
        ):
            swap(here, there)


def flow(rules, axis, here, ahead, way, distance, draw):
    matter, (whole, part) = here.matter, divmod(distance, c.SPEED)

    def takes_it(place):
        return place.matter.is_air or (matter.same_liquid(place.matter) and not is_shaft(place))

    clear = list(itertools.takewhile(takes_it, ahead[: whole + 1]))
    moving = matter.mass - matter.mass // 16 if whole else matter.mass
    if len(clear) > whole:
        far, dry = (moving * part + (draw >> 18)) // c.SPEED, clear[-1].matter.is_air
        if dry and not clear[-1].supported and far < c.FULL // 4:
            far = min(c.FULL // 4, moving) if draw % (c.FULL // 4) < far else 0
        if matter.mass >= c.FILM or not dry:
            moving -= rules.pour(here, clear[-1], far)
    if near := clear[:whole]:
        rules.pour(here, near[-1], moving)
    if ahead and not clear:
        if ahead[0].matter.phase != c.GAS:
            bump(rules, axis, here, ahead[0], way, draw)
        elif draw % c.SPEED < distance:
            swap(here, ahead[0])


def advance(rules, line, j, ahead, way, taper):
    """`ahead` is the rest of the segment, and then a wall if the world ends there."""
    here, axis, draw = line.places[j], line.axis, line.draw(j, 1 if way > 0 else 2)
    matter = here.matter
    speed = matter.velocity[axis] * way
    if ahead and speed < c.SPEED and slips(rules, here, ahead[0]):
        grain, mean = matter.phase == c.POWDER, (here.pressure + ahead[0].pressure) // 2
        for place in (here, ahead[0]):
            if place.sealed and not grain:
                place.pressure = mean
            if not grain and (draw >> 2) % (c.STALING // 4) == 0:
                place.grow_stale()
        if draw % 4 >= (1 if grain else 3):
            if grain:
                rules.scatter(matter, draw >> 2, c.SPEED)
                matter.velocity[axis] = way * ((draw >> 18) * 3 // 2)
            swap(here, ahead[0])
        return
    if speed <= 0:
        return
    if here.pooled:
        flow(
            rules,
            axis,
            here,
            ahead,
            way,
            speed * taper * c.SEGMENT // (2 * c.TAPER * (c.SEGMENT - c.TAPER)),
            draw,
        )
        return
    if matter.phase == c.POWDER and here.supported:
        speed = max(speed - speed // 8 - c.GRAVITY // 2, 0)
        matter.velocity[axis] = way * speed
    path = ahead[: line.cells_moved(speed)]
    clear = list(itertools.takewhile(lambda place: matter.passes(place.matter), path))
    blocker = path[len(clear)] if len(clear) < len(path) else None
    if (
        blocker
        and matter.same_liquid(blocker.matter)
        and (blocker.pooled or matter.mass + blocker.matter.mass <= c.FULL)
    ):
        rules.pour(here, blocker, matter.mass)
        return
    if clear:
        swap(here, clear[-1])
    if blocker:
        bump(rules, axis, clear[-1] if clear else here, blocker, way, draw >> 12)


def step_segment(rules, line, low, high):
    places, length = line.places, len(line.places)
    ends = [[Place(WALL)] if low == 0 else [], [Place(WALL)] if high == length else []]
    beside = {low - 1: (ends[0] or [None])[0], high: (ends[1] or [None])[0]} | {
        j: places[j] for j in range(low, high)
    }
    for kind, run in itertools.groupby(
        range(low, high), lambda j: in_chain(places[j]) and places[j].matter.kind
    ):
        if kind:
            start, *_, last = [*run] * 2
            before, after = outlet(places[start], beside[start - 1]), outlet(places[last], beside[last + 1])
            hemmed = any(place and place.pooled for place in (beside[start - 1], beside[last + 1]))
            press(rules, line, start, last + 1, before, after, hemmed)
    for way in (-1, 1) if line.seed % 2 == 0 else (1, -1):
        shock = 0
        for j in range(low, high)[::-way]:
            matter = places[j].matter
            if matter.is_loose:
                if shock and matter.phase != c.GAS:
                    matter.velocity[line.axis], matter.velocity[1] = -way * shock, shock // 2
                from_cut = min(j - low if low else c.TAPER, high - 1 - j if high < length else c.TAPER)
                ahead = places[j + 1 : high] + ends[1] if way > 0 else places[low:j][::-1] + ends[0]
                advance(rules, line, j, ahead, way, min(2 * from_cut + 1, 2 * c.TAPER))
            shock = rules.shock_after(matter, shock)
