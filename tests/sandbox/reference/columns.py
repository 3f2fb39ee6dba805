"""Rising, falling, stacking and weighing."""

import itertools

from tests.sandbox.reference.cells import WALL, Place, clamp, divided, swap
from voxca.automata.sandbox import cell as c


def footing_on(place):
    if place.matter.phase == c.SOLID:
        return c.FOOTING
    kept = {c.POWDER: c.FOOTING, c.LIQUID: c.SUPPORTED, c.GAS: 0}[place.matter.phase]
    return 0 if place.matter.rising else place.footing & kept


def collide(rules, lower, upper, draw):
    if (closing := lower.velocity[1] - upper.velocity[1]) > 0:
        lower.velocity[1] = upper.velocity[1] = upper.velocity[1] + closing // 2
        rules.scatter(upper, draw, closing // 4)


def furthest(places, y, goal):
    """How far towards a height the matter at `y` can go."""
    way, matter = 1 if goal > y else -1, places[y].matter
    while y != goal and 0 <= y + way < len(places) and matter.passes(places[y + way].matter):
        y += way
    return y


def rise(rules, line, y):
    places, matter, draw = line.places, line.places[y].matter, line.draw(y, 0)
    gas = matter.phase == c.GAS
    speed = matter.velocity[1] = matter.velocity[1] - (0 if gas else c.GRAVITY)
    goal = y + line.cells_moved(max(speed, 0))
    to = furthest(places, y, goal)
    if to < goal:
        above = places[to + 1].matter if to + 1 < len(places) else WALL
        if gas and above is WALL and rules.rule.sky == "open":
            rules.escaped[rules.rule.kinds[matter.kind]] += matter.mass
            places[y].matter = rules.fresh(c.AIR)
            return
        if gas or above.phase == c.SOLID:
            rules.scatter(matter, draw >> 12, min(2 * speed, c.MAX_SPEED) if gas else speed // 2)
            matter.velocity[1] = -(draw % c.SPEED) if gas else 0
        else:
            collide(rules, matter, above, draw >> 12)
    swap(places[y], places[to])


def settle(rules, here, under, draw):
    matter, below = here.matter, under.matter
    speed, liquid, on_liquid = -matter.velocity[1], matter.phase == c.LIQUID, below.phase == c.LIQUID
    if on_liquid and not liquid and speed < c.SPEED:
        matter.velocity[::2] = below.velocity[::2]
    if (liquid or on_liquid) and below.is_loose and rules.is_denser(matter, below):
        drag = max(rules.trait(matter, c.DRAG), rules.trait(below, c.DRAG))
        if draw % c.SPEED < speed + c.SPEED * 128 // (256 + drag):
            matter.velocity[1] = -(speed * 3 // 4)
            swap(here, under)
            if on_liquid and speed > c.SPEED:
                rules.scatter(below, draw >> 12, speed)
    elif liquid:
        current = abs(matter.velocity[0]) + abs(matter.velocity[2]) - c.SPEED // 4
        if below.phase == c.POWDER and draw % c.SPEED < current * rules.words[c.EROSION] // 256:
            below.velocity[::2] = matter.velocity[::2]
            swap(here, under)
    else:
        matter.velocity[1] = 0
        if matter.phase == c.POWDER:
            rules.scatter(matter, draw >> 12, speed * 2 // 5)


def stretch(rules, leader, gap, follower):
    falling = not leader.supported and not leader.matter.rising
    enough = leader.matter.mass + follower.matter.mass >= 4 * c.FILM
    if gap.matter.is_air and follower.matter.same_liquid(leader.matter) and falling and enough:
        for source in (follower, leader):
            rules.pour(source, gap, source.matter.mass // 3)


def fall(rules, line, y, was_supported):
    """Returns where to."""
    places, matter, draw = line.places, line.places[y].matter, line.draw(y, 2)
    gas = matter.phase == c.GAS
    speed = min((0 if gas else c.GRAVITY) - matter.velocity[1], c.MAX_SPEED)
    if was_supported and not gas:
        if places[to := furthest(places, y, y - c.REACH)].supported:
            matter.velocity[1] = 0
            swap(places[y], places[to])
            return to
        speed += (draw >> 12) % (c.SPEED // 4) * (matter.phase == c.POWDER)
    matter.set_velocity(1, -speed)
    goal = y - line.cells_moved(speed)
    to = furthest(places, y, goal)
    if to > goal and not gas and not places[to].supported:
        below = places[to - 1].matter
        if matter.same_liquid(below) and matter.mass + below.mass <= c.FULL:
            rules.pour(places[y], places[to - 1], matter.mass)
            return to - 1
        collide(rules, below, matter, draw >> 12)
    swap(places[y], places[to])
    if to >= 2:
        stretch(rules, *places[to - 2 : to + 1])
    return to


def drop_all(rules, line):
    places, shock = line.places, 0
    for y, place in enumerate(places):
        under = places[y - 1] if y else Place(WALL)
        matter, was_supported, to = place.matter, place.supported, y
        if matter.phase != c.SOLID:
            on_bubble = (
                was_supported
                and matter.phase == c.LIQUID
                and under.matter.is_loose
                and under.matter.phase == c.GAS
            )
            place.footing = under.footing & c.SUPPORTED if on_bubble else footing_on(under)
        if matter.is_loose and shock and matter.phase != c.GAS:
            matter.velocity[1] = max(matter.velocity[1], shock)
            rules.scatter(matter, line.draw(y, 3), shock // 3)
        elif matter.is_loose and not matter.rising:
            if place.footing:
                settle(rules, place, under, line.draw(y, 1))
            else:
                to = fall(rules, line, y, was_supported)
        for lower, upper in itertools.pairwise(places[to : y + 1]):
            upper.footing = footing_on(lower)
        shock = rules.shock_after(matter, shock)


def headroom(places, top):
    for y, place in enumerate(places[top : top + c.MOST_LIFTED], top):
        if place.matter.is_air:
            return y
        if place.matter.phase in (c.SOLID, c.LIQUID):
            break
    return None


def is_sealed(places, top):
    if top == len(places):
        return True
    return (
        places[top].matter.phase != c.GAS and not places[top].matter.rising and headroom(places, top) is None
    )


def end_of(places, start, test):
    return next((y for y in range(start, len(places)) if not test(places[y])), len(places))


def lift(places, start):
    air = headroom(places, end_of(places, start, lambda place: place.pooled))
    for y in range(air or 0, start, -1):
        swap(places[y], places[y - 1])
        places[y].footing |= c.SUPPORTED
    return air is not None


def refill(places, start, end, to, masses):
    """Reads the old cells into one parcel, as far as each new cell needs, and deals the new ones from it."""
    unread = [(y, places[y].matter) for y in range(start, end)]
    parcel, newest = unread[0][1].copy(mass=0), None
    for y, mass in enumerate(masses, to):
        middle = newest
        while unread and (unread[0][0] <= y or parcel.mass < mass):
            newest = unread.pop(0)[1]
            middle = newest if parcel.mass < c.HALF else middle
            parcel.mass += newest.mass
            parcel.mix_in(newest, newest.mass * 256 // parcel.mass)
        places[y].matter = parcel.copy(mass=mass, age=middle.age, burning=middle.burning)
        places[y].footing |= c.SUPPORTED
        parcel.mass -= mass


def stack_run(rules, line, start):
    places, to, extra, covered = line.places, start, 0, True
    while covered:
        first = places[start].matter
        end = end_of(
            places, start, lambda place, first=first: place.pooled and first.same_liquid(place.matter)
        )
        stratum, top, length = [place.matter for place in places[start:end]], places[end - 1], end - start
        total = sum(matter.mass for matter in stratum)
        fastest = max(abs(speed) for matter in stratum for speed in matter.velocity[::2])
        surge = total - length * c.FULL + max(c.FULL - top.matter.mass, 0)
        covered = end < len(places) and places[end].pooled
        sealed = top.sealed if covered else is_sealed(places, end)

        wanted = max((total - extra + (c.HALF if covered else c.FULL - 1)) // c.FULL, 1)
        stretched = sealed and rules.is_pressed(top) and total >= length * c.FILM
        count, room = max(wanted, length) if stretched else wanted, end
        while room < min(to + count, end + c.REACH) and lift(places, room):
            room += 1
        count = min(count, room - to)
        if count < wanted or (stretched and count == length):
            masses, extra = [total // count + (j < total % count) for j in range(count)], 0
        else:
            masses = [c.FULL + extra * (j == 0) for j in range(count - 1)]
            masses, extra = (
                [*masses, total - sum(masses)],
                clamp(count * c.FULL + extra - total, -c.HALF, c.HALF),
            )
        refill(places, start, end, to, masses)

        speed = min(clamp(surge, 0, 2**20) * (c.SPEED // c.FULL) * 16 // (12 + length), fastest)
        for y in range(max(end, to + 1), to + count):
            if not covered and speed > c.SPEED * 3 // 4:
                places[y].matter.velocity[1] = speed
                rules.scatter(places[y].matter, line.draw(y, 3), speed // 12)
        to, start = to + count, room
    for place in places[to:start]:
        place.matter = rules.fresh(c.AIR)
    return start


def load_on(rules, places, top):
    run = list(itertools.takewhile(lambda place: place.pooled, places[top::-1]))[: 2 * c.SEGMENT + 1]
    weights = itertools.accumulate(
        rules.trait(place.matter, c.WEIGHT) * c.FULL // c.WATER_WEIGHT for place in run
    )
    loads = [place.pressure - weight for place, weight in zip(run, weights, strict=True) if place.pressure]
    return max(sum(loads), 0) // max(len(loads), 1)


def weigh(rules, places):
    load, blow, sealed = 0, 0, False
    for y, place in reversed(list(enumerate(places))):
        matter = place.matter
        if not place.pooled:
            load = load + c.FULL if load and matter.is_loose and place.footing == c.SUPPORTED else 0
            blow, place.pressure, place.sealed = 0, 0, False
            place.freshen()
            continue
        weight = rules.trait(matter, c.WEIGHT)
        if y + 1 == len(places) or not places[y + 1].pooled:
            under = list(itertools.takewhile(lambda place: place.pooled, places[y::-1]))[1:]
            excess = max(matter.mass, c.HALF) - c.FULL + sum(each.matter.mass - c.FULL for each in under)
            pressed = rules.is_pressed(place) or (place.sealed and load_on(rules, places, y) > 0)
            sealed = (pressed or excess >= -c.MASS_SLACK) and is_sealed(places, y + 1)
            load = load or (load_on(rules, places, y) if sealed else 0)
        own = (c.FULL if sealed else matter.mass) * weight // c.WATER_WEIGHT
        load, steps = min(load + own, c.MAX_PRESSURE), -matter.velocity[1] // c.GRAVITY
        blow -= (blow + 3) // 4
        blow, matter.velocity[1] = max(blow, min(blow + own * steps // 2, steps * steps * weight // 4)), 0
        meets = y and not sealed and places[y - 1].pooled and not matter.same_liquid(places[y - 1].matter)
        odd = (
            divided(clamp(places[y - 1].matter.mass - c.FULL, -c.HALF, c.HALF) * weight, c.WATER_WEIGHT)
            if meets
            else 0
        )
        place.pressure, place.sealed = clamp(load + blow + odd, 1, c.MAX_PRESSURE), sealed
        steady = ((place.pressure >> c.LEVEL_STEP) - place.level) % 8 in (7, 0, 1)
        if not (steady or (sealed and abs(matter.mass - c.FULL) > c.STRAIN)):
            place.freshen()


def step_column(rules, line):
    places = line.places
    for y in reversed(range(len(places))):
        if places[y].matter.rising:
            rise(rules, line, y)
    drop_all(rules, line)
    y = 0
    while y < len(places):
        y = stack_run(rules, line, y) if places[y].pooled else y + 1
    weigh(rules, places)
