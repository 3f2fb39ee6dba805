// Steps a segment of a row, along x or z: pressure drives pooled liquid, and then everything moves at its velocity.
//
// A chain is pooled cells of one liquid, with nothing else between.
#define STAGED SEGMENT
#define SPACING ABREAST
#pragma shared int staged[WORDS * SEGMENT * ABREAST]
#include "sandbox/staged.h"

int excess_at(PARAMS, int at) { return (LOAD_OF(at) & SEALED) != 0 ? mass_of(MATTER_OF(at)) - FULL : 0; }
bool in_chain(PARAMS, int at) { return is_pooled(MATTER_OF(at)) && pressure_at(ARGS, at) != 0; }

void set_pressure(PARAMS, int at, int pressure) { LOAD_OF(at) = (LOAD_OF(at) & ~MAX_PRESSURE) | pressure; }

int staleness(PARAMS, int at) { return (LOAD_OF(at) >> STALE_SHIFT) & STAGNANT; }

void grow_stale(PARAMS, int at) {
    int stale = staleness(ARGS, at), level = (pressure_at(ARGS, at) >> LEVEL_STEP) & 7;
    if (stale == 0) LOAD_OF(at) = (LOAD_OF(at) & ~STAGNATION) | (level << LEVEL_SHIFT);
    if (stale < STAGNANT) LOAD_OF(at) += 1 << STALE_SHIFT;
}

// Full liquid that is not supported, as above a drain hole: a pool can add nothing to it.
bool is_shaft(int cell) { return (cell & (PHASE_BITS | SUPPORTED)) == LIQUID && mass_of(cell) >= FULL; }

// The pressure with which the chain that ends at `at` spreads into the cell beside it, or else 0 or WALL.
int outlet(PARAMS, int at, int beside) {
    int other = MATTER_OF(beside);
    if (phase_of(other) == SOLID || is_shaft(other)) return WALL;
    bool open = phase_of(other) == GAS || (phase_of(other) == LIQUID && !is_pooled(other));
    return open && mass_of(MATTER_OF(at)) >= FILM ? pressure_at(ARGS, at) : 0;
}

// Adds `push` to the velocity of a pooled cell, and slows it by its drag and `braking`. Returns whether it moves.
bool accelerate(PARAMS, int at, int push, int braking) {
    int cell = MATTER_OF(at), old = velocity(ARGS, at, AXIS), speed = clamp(old + push, -2 * MAX_SPEED, 2 * MAX_SPEED);
    if (speed == 0 && old == 0) return false;
    int drag = trait_of(ARGS, cell, DRAG) + ((cell & GROUNDED) != 0 ? BED_DRAG : 0) + braking;
    int slowed = max(magnitude(speed) - magnitude(speed) * drag / SPEED - 1, 0);
    set_drift(ARGS, at, AXIS, speed < 0 ? -slowed : slowed);
    return slowed != 0 || old != 0;
}

// Drives the chain [start, end) by its pressure. `before` and `after` are its outlets.
//
// `head` sums how far the pressure so far exceeds the chain's mean. That is a smoothed slope of the pressure, which
// is 0 at each end: so deep water stays stable, and slows before a wall. It speeds the liquid up, and also lets a
// little mass seep at once, which calms ripples. `crowd` does the same for mass where a column is sealed, and
// sealed cells take the mean pressure, which is how that travels along a pipe.
//
// A chain that has a sealed cell or is `hemmed` in by another liquid grows stale while it is driven. `crowd` ends
// when its sealed cells are stagnant, and `head` when all of them are and it has no outlet.
void press(PARAMS, ivec4 line, int start, int end, int before, int after, bool hemmed) {
    int pressures = 0, excesses = 0, least = MAX_PRESSURE, most = 0;
    int emptiest = MAX_MASS, fullest = -FULL, freshest = STAGNANT, freshest_sealed = STAGNANT + 1;
    for (int j = start; j < end; j++) {
        int at = AT(j), pressure = pressure_at(ARGS, at), excess = excess_at(ARGS, at);
        pressures += pressure;
        excesses += excess;
        least = min(least, pressure);
        most = max(most, pressure);
        emptiest = min(emptiest, excess);
        fullest = max(fullest, excess);
        freshest = min(freshest, staleness(ARGS, at));
        if ((LOAD_OF(at) & SEALED) != 0) freshest_sealed = min(freshest_sealed, staleness(ARGS, at));
    }
    bool sealed = freshest_sealed <= STAGNANT, confined = sealed || hemmed;
    bool stagnant = confined && freshest == STAGNANT && before <= 0 && after <= 0;
    bool sloping = !stagnant && most - least > (sealed ? PIPE_SLACK : PRESSURE_SLACK) + (least >> 10);
    bool crowded = freshest_sealed < STAGNANT && fullest - emptiest > MASS_SLACK;
    bool staling = confined && (sloping || crowded) && freshest < STAGNANT;
    bool stales = staling && draw_for(line.w, 4 * start + 3) % STALING == 0;
    int count = end - start, mean = divided(pressures, count);
    int liquid = MATTER_OF(AT(start)), weight = trait_of(ARGS, liquid, WEIGHT);
    int resistance = min(8 + mean / (FULL / 32), 128 + mean / (FULL / 4)) * (1 + trait_of(ARGS, liquid, DRAG) / 32);
    int rough = min((most - least) / FULL * max(mean / FULL - SHALLOW, 0) / 32, SPEED / 4);

    // The cells in the mouth of an outlet are pushed out. Two mouths never overlap, so that a drop spreads.
    bool piped = (LOAD_OF(AT(after > before ? end - 1 : start)) & SEALED) != 0, both = before > 0 && after > 0;
    int mouth = min(both ? max(count / 2, 1) : count, 4 + (piped ? 0 : divided_small(mean / FULL, 3)));
    int back = before > 0 ? divided(before * THRUST, mouth) : 0, forth = after > 0 ? divided(after * THRUST, mouth) : 0;
    bool wavers = both && count == 1 && forth >= 2 * weight;  // less is all lost to drag
    if (both && count == 1) {
        if ((draw_for(line.w, 4 * start) & 1) == 0) back = 0;
        else forth = 0;
    }

    int head = 0, crowd = 0, arrived = 0;
    for (int j = start; j < end; j++) {
        int at = AT(j), cell = MATTER_OF(at), next = j + 1 < end ? MATTER_OF(AT(j + 1)) : 0, seepage = 0;
        int heads = head, crowds = crowd;
        head += sloping ? pressure_at(ARGS, at) - mean : 0;
        crowd += crowded ? excess_at(ARGS, at) * count - excesses : 0;
        int force = divided(heads + head, 16) * 3;
        force = max(magnitude(force), sealed ? 0 : LEAST_PUSH * weight) * clamp(force, -1, 1);
        force += (j >= end - mouth ? forth : 0) - (j < start + mouth ? back : 0);
        int push = divided(force, weight) + (crowded ? divided(crowds + crowd, 8 * count) : 0);
        // Deep water that ran into a wall would shoot up it in a spike, so it is slowed near one. So is liquid
        // that has run thin in a pipe, or it would drag air in at the next opening.
        int wall = min(before == WALL ? j - start : 16, after == WALL ? end - 1 - j : 16);
        int braking = (LOAD_OF(at) & SEALED) != 0 ? divided_small(max(FULL - mass_of(cell), 0), 3)
            : min(pressure_at(ARGS, at) >> 10, 100) * max(16 - wall, 0) + rough;
        bool stirred = accelerate(ARGS, at, push, braking) || wavers;
        if ((sloping || crowded) && j + 1 < end) {
            int pushed = divided(head + (head < 0 ? 1 - resistance : resistance - 1), resistance);
            int most_back = divided_small(min(mass_of(next), MAX_MASS - mass_of(cell)), 3);
            int most_forth = divided_small(min(mass_of(cell), MAX_MASS - mass_of(next)), 3);
            seepage = clamp(pushed + (crowded ? divided(crowd, count) : 0), -most_back, most_forth);
        }
        MATTER_OF(at) = cell + (arrived - seepage) * (1 << MASS_SHIFT);
        int off_mean = magnitude(pressure_at(ARGS, at) - mean);
        if (sloping && (LOAD_OF(at) & SEALED) != 0 && off_mean > MEAN_SLACK) {
            set_pressure(ARGS, at, mean);
            stirred = true;
        }
        if (stales) grow_stale(ARGS, at);
        if (magnitude(velocity(ARGS, at, AXIS)) > FRESHENING) LOAD_OF(at) &= ~STAGNATION;
        if (stirred || staling || seepage != arrived) STIR(j);
        arrived = seepage;
    }
}

// Whether a cell would trade places with the one beside it: a grain over a drop, or a liquid pressed against another.
bool slips(PARAMS, int at, int to) {
    int cell = MATTER_OF(at), beside = MATTER_OF(to);
    if ((cell & (SUPPORTED | RISING)) != SUPPORTED) return false;
    if (phase_of(cell) == LIQUID) {
        if (same_liquid(cell, beside) || !in_chain(ARGS, to) || !is_pressed(ARGS, at)) return false;
        if (min(staleness(ARGS, at), staleness(ARGS, to)) == STAGNANT) return false;
        int contrast = magnitude(trait_of(ARGS, cell, WEIGHT) - trait_of(ARGS, beside, WEIGHT));
        return pressure_at(ARGS, at) - pressure_at(ARGS, to) > 13 * contrast + FULL / 8;
    }
    if (phase_of(cell) != POWDER) return false;
    if (phase_of(beside) == GAS) return (beside & FOOTING) < (cell & FOOTING);
    return phase_of(beside) == LIQUID && (cell & ~beside & GROUNDED) != 0 && is_denser(ARGS, cell, beside);
}

// Pressure passes from one liquid to another, as far as they are sealed. Each may grow stale.
void share_pressure(PARAMS, int at, int to, int draw) {
    int mean = (pressure_at(ARGS, at) + pressure_at(ARGS, to)) / 2;
    if ((LOAD_OF(at) & SEALED) != 0) set_pressure(ARGS, at, mean);
    if ((LOAD_OF(to) & SEALED) != 0) set_pressure(ARGS, to, mean);
    if (draw % (STALING / 4) != 0) return;
    grow_stale(ARGS, at);
    grow_stale(ARGS, to);
}

// The cell at `j` has run into the one at `ahead`, or into the edge of the world if that is -1.
void bump(PARAMS, ivec4 line, int j, int ahead, int way, int draw) {
    int at = AT(j), cell = MATTER_OF(at), speed = velocity(ARGS, at, AXIS);
    int other = ahead < 0 ? SOLID : MATTER_OF(AT(ahead));
    if (phase_of(cell) == GAS) {
        set_drift(ARGS, at, AXIS, divided(-speed, 2));
    } else if (phase_of(other) == SOLID || (phase_of(other) == POWDER && (other & GROUNDED) != 0)) {
        set_drift(ARGS, at, AXIS, is_pooled(cell) ? divided(speed, 2) : 0);
        if (phase_of(cell) == LIQUID && !is_pooled(cell))
            set_climb(ARGS, at, velocity(ARGS, at, 1) + spread(draw, magnitude(speed)));
    } else if (is_pooled(cell) && is_pooled(other)) {
        set_drift(ARGS, at, AXIS, 0);
    } else {
        int to = AT(ahead), closing = (speed - velocity(ARGS, to, AXIS)) * way;
        if (closing <= 0) return;
        bool through = phase_of(cell) == LIQUID || phase_of(other) == LIQUID;
        set_drift(ARGS, at, AXIS, speed - way * (closing / 2));
        set_drift(ARGS, to, AXIS, velocity(ARGS, to, AXIS) + way * (closing / 2));
        if (through && (draw & (SPEED - 1)) < closing && is_denser(ARGS, cell, other)) swap(ARGS, at, to);
        STIR(ahead);
    }
}

// Carries the pooled cell at `j` a `distance`: its mass is split between the two cells that it comes to lie across.
// Returns whether it has run into something.
bool flow(PARAMS, ivec4 line, int j, int way, int distance, int room, int beyond, int draw) {
    int at = AT(j), cell = MATTER_OF(at), mass = mass_of(cell), whole = distance >> SPEED_SHIFT, clear = 0, ahead = 0;
    for (; clear <= whole && clear < room; clear++) {
        ahead = MATTER_OF(AT(j + way * (clear + 1)));
        if (!is_air(ahead) && (!same_liquid(cell, ahead) || is_shaft(ahead))) break;
    }
    int moving = whole > 0 ? mass - mass / 16 : mass;  // a trace stays, so that no void opens
    if (clear > whole) {
        int far = (moving * (distance & (SPEED - 1)) + (draw >> 18)) / SPEED;
        if (is_air(ahead) && (ahead & SUPPORTED) == 0 && far < FULL / 4)  // it drips, and does not mist
            far = (draw & (FULL / 4 - 1)) < far ? min(FULL / 4, moving) : 0;
        if (mass >= FILM || !is_air(ahead)) moving -= pour(ARGS, at, AT(j + way * clear), far);
        STIR(j + way * clear);
    }
    int near = min(whole, clear);
    if (near > 0) {
        pour(ARGS, at, AT(j + way * near), moving);
        STIR(j + way * near);
    }
    if (clear > 0 || room == 0) return beyond == 0;
    if (phase_of(ahead) != GAS) return true;
    if ((draw & (SPEED - 1)) < distance) swap(ARGS, at, AT(j + way));
    STIR(j + way);
    return false;
}

// Moves a cell that is not pooled up to `goal` cells on. Returns where it has run into something, or -1.
int glide(PARAMS, ivec4 line, int j, int way, int goal, int room, int beyond) {
    int at = AT(j), cell = MATTER_OF(at), clear = 0;
    while (clear < min(goal, room) && passes(cell, MATTER_OF(AT(j + way * (clear + 1))))) clear++;
    int to = j + way * clear, ahead = clear < min(goal, room) ? MATTER_OF(AT(to + way)) : 0;
    if (same_liquid(cell, ahead) && (is_pooled(ahead) || mass_of(cell) + mass_of(ahead) <= FULL)) {
        pour(ARGS, at, AT(to + way), mass_of(cell));
        STIR(to + way);
        return -1;
    }
    if (clear > 0) {
        swap(ARGS, at, AT(to));
        STIR(to);
    }
    return clear < goal && (clear < room || room == beyond) ? to : -1;
}

// A speed, which is positive, once a grain has rubbed on what supports it.
int after_friction(int cell, int speed) {
    bool rubs = (cell & (PHASE_BITS | SUPPORTED)) == (POWDER | SUPPORTED);
    return rubs ? max(speed - (speed >> 3) - GRAVITY / 2, 0) : speed;
}

// Moves the cell at `j` if it is heading `way`, which is 1 or -1. The segment has `room` cells beyond it, and the
// world `beyond`. `taper` is the strength of a current here, in 2 * TAPER.
void advance(PARAMS, ivec4 line, int j, int way, int room, int beyond, int taper, int rounding) {
    int at = AT(j), cell = MATTER_OF(at), speed = velocity(ARGS, at, AXIS) * way;
    bool slipping = room > 0 && slips(ARGS, at, AT(j + way));
    if (speed <= 0 && !slipping) return;
    int draw = draw_for(line.w, 4 * j + (way > 0 ? 1 : 2));
    STIR(j);
    if (slipping && speed < SPEED) {
        bool grain = phase_of(cell) == POWDER;
        if (!grain) share_pressure(ARGS, at, AT(j + way), draw >> 2);
        STIR(j + way);
        if ((draw & 3) < (grain ? 1 : 3)) return;
        if (grain) {  // at up to 1.5 cells a step, so that an avalanche is many grains thick
            scatter(ARGS, at, draw >> 2, SPEED);
            set_drift(ARGS, at, AXIS, way * ((draw >> 18) * 3 / 2));
        }
        swap(ARGS, at, AT(j + way));
        return;
    }
    speed = after_friction(cell, speed);
    set_drift(ARGS, at, AXIS, way * speed);

    int stopped;
    if (is_pooled(cell)) {
        int distance = divided_small(speed * taper * (SEGMENT / TAPER / 2), SEGMENT - TAPER);
        stopped = flow(ARGS, line, j, way, distance, room, beyond, draw) ? j : -1;
    } else {
        stopped = glide(ARGS, line, j, way, cells_moved(speed, rounding), room, beyond);
        draw >>= 12;
    }
    if (stopped >= 0) bump(ARGS, line, stopped, stopped == j + way * beyond ? -1 : stopped + way, way, draw);
}

bool starts_chain(PARAMS, int j, int low) {
    if (!in_chain(ARGS, AT(j))) return false;
    return j == low || !in_chain(ARGS, AT(j - 1)) || !same_liquid(MATTER_OF(AT(j - 1)), MATTER_OF(AT(j)));
}

// Drives the chain that begins at `start`, in the segment [low, high) of a row of `length`.
void press_chain(PARAMS, ivec4 line, int start, int low, int high, int length) {
    int end = start + 1, liquid = MATTER_OF(AT(start));
    while (end < high && in_chain(ARGS, AT(end)) && same_liquid(liquid, MATTER_OF(AT(end)))) end++;
    int before = start > low ? outlet(ARGS, AT(start), AT(start - 1)) : low == 0 ? WALL : 0;
    int after = end < high ? outlet(ARGS, AT(end - 1), AT(end)) : high == length ? WALL : 0;
    bool hemmed = (start > low && is_pooled(MATTER_OF(AT(start - 1)))) || (end < high && is_pooled(MATTER_OF(AT(end))));
    press(ARGS, line, start, end, before, after, hemmed);
}

// Returns how many places ahead the cell at `j` may touch in its turn, whatever has come to be in them by then. If
// that is none, this takes the whole turn.
int begin_turn(PARAMS, int j, int way, bool several_liquids, int rounding) {
    int cell = MATTER_OF(AT(j)), speed = velocity(ARGS, AT(j), AXIS) * way, beside = MATTER_OF(AT(j + way));
    bool pooled = is_pooled(cell), over_drop = (cell & PHASE_BITS) == POWDER && (beside & FOOTING) < (cell & FOOTING);
    if (speed <= 0 || !is_loose(cell)) return over_drop || (several_liquids && pooled) ? 1 : 0;
    int slowed = after_friction(cell, speed), goal = cells_moved(slowed, rounding);
    int reach = pooled || over_drop ? 1 + ((speed + (speed >> 1)) >> SPEED_SHIFT) : goal;
    if (reach == 0) {
        set_drift(ARGS, AT(j), AXIS, way * slowed);
        STIR(j);
    }
    return reach;
}

// Gives a turn to each cell that has a bit in `due`. They count from the front, so that a cell finds the way cleared
// by the one ahead.
void sweep(PARAMS, ivec4 line, int low, int high, int length, int way, uint due, bool blasted) {
    int front = way > 0 ? high - 1 : low, shock = 0, rounding = rounding_of(ARGS, line);
    for (; due != 0u; due &= due - 1u) {
        int i = lowest_bit(due), j = front - way * i, at = AT(j), cell = MATTER_OF(at);
        if (is_loose(cell)) {
            int from_cut = min(low > 0 ? j - low : TAPER, high < length ? high - 1 - j : TAPER);
            if (shock > 0 && phase_of(cell) != GAS) {
                set_drift(ARGS, at, AXIS, -way * shock);
                set_climb(ARGS, at, shock / 2);
                STIR(j);
            }
            int beyond = way > 0 ? length - 1 - j : j;
            advance(ARGS, line, j, way, i, beyond, min(2 * from_cut + 1, 2 * TAPER), rounding);
        }
        if (blasted) shock = shock_after(ARGS, cell, shock);
    }
}
