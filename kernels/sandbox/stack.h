// Stacks the pooled liquid of a column, so that every cell under its surface is full, and gives it its pressure.
//
// A run is pooled liquid with nothing else between, and a stratum is the part of a run that is one liquid.
#include "sandbox/fall.h"

// How much the liquid at the top of a run can rise: the place of the air that what lies on it would move into, or
// -1. Only a little gas or powder can be lifted.
int headroom(PARAMS, ivec4 line, int top, int high) {
    for (int y = top; y < min(top + MOST_LIFTED, high); y++) {
        int cell = words[AT(y)];
        if (is_air(cell)) return y;
        if (phase_of(cell) == SOLID || phase_of(cell) == LIQUID) return -1;
    }
    return -1;
}

bool is_sealed(PARAMS, ivec4 line, int top, int high) {
    if (top == high) return true;
    int cover = words[AT(top)];
    return phase_of(cover) != GAS && (cover & RISING) == 0 && headroom(ARGS, line, top, high) < 0;
}

// Moves the liquid from `start` up, and what lies on it, one cell higher. Returns whether there was room.
bool lift(PARAMS, ivec4 line, int start, int high) {
    int top = start;
    while (top < high && is_pooled(words[AT(top)])) top++;
    int air = headroom(ARGS, line, top, high);
    for (int y = air; y > start; y--) {
        swap(ARGS, AT(y), AT(y - 1));
        words[AT(y)] |= SUPPORTED;
        STIR(y);
    }
    return air >= 0;
}

// Shares out the stratum in [start, end) over `count` cells from `to`, which is at or below `start`. A cell gets
// `each`, the first `odd` one more, the first of all `extra` more, and the last what is left.
void refill(PARAMS, ivec4 line, int start, int end, int to, int count, int each, int odd, int extra) {
    int newest = 0, held = 0, drift = 0, heat = 0, next = start;
    for (int j = 0; j < count; j++) {
        int wanted = j == count - 1 ? 1 << 30 : each + (j < odd ? 1 : 0) + (j == 0 ? extra : 0);
        int cell = newest;  // its age, and whether it burns, come from the cell that fills its middle
        while (next < end && (next <= to + j || held < wanted)) {
            int from = AT(next++);
            newest = words[from];
            if (held < HALF) cell = newest;
            held += mass_of(newest);
            int share = divided(mass_of(newest) * 256, held);
            drift = mixed(drift, words[from + DRIFT], share);
            heat = mixed(heat, words[from + HEAT], share);
        }
        int at = AT(to + j), mass = min(held, wanted), filled = with_mass(cell, mass) & ~FOOTING;
        if ((words[at] & ~FOOTING) != filled || words[at + DRIFT] != drift || words[at + HEAT] != heat) STIR(to + j);
        put(ARGS, at, filled, drift, heat);
        words[at] |= SUPPORTED;
        held -= mass;
    }
}

// Throws the cells in [start, end) up, as a crest or a jet.
void launch(PARAMS, ivec4 line, int start, int end, int speed) {
    for (int y = start; y < end; y++) {
        int draw = draw_for(line.w, 4 * y + 3);
        set_climb(ARGS, AT(y), speed);
        scatter(ARGS, AT(y), draw, speed / 12);
    }
}

// Stacks the run that starts at `start`, and returns where it ends. Where two liquids meet inside a cell, the lower
// one keeps the odd mass, and the upper one makes up for it, so that both stand at their true height.
int stack_run(PARAMS, ivec4 line, int start, int high) {
    int to = start, extra = 0;
    bool covered = true;
    while (covered) {
        int first = words[AT(start)], end = start, total = 0, fastest = 0;
        while (end < high && !is_bare(ARGS, line, end)) {
            int at = AT(end);
            if (!is_pooled(words[at]) || !same_liquid(first, words[at])) break;
            total += mass_of(words[at]);
            fastest = max(fastest, max(magnitude(velocity(ARGS, at, 0)), magnitude(velocity(ARGS, at, 2))));
            end++;
        }
        int top = AT(end - 1), length = end - start;
        int surge = total - length * FULL + max(FULL - mass_of(words[top]), 0);
        covered = end < high && is_pooled(words[AT(end)]);
        bool sealed = covered ? (words[top + LOAD] & SEALED) != 0 : is_sealed(ARGS, line, end, high);

        int wanted = max((total - extra + (covered ? HALF : FULL - 1)) / FULL, 1);
        bool even = sealed && is_pressed(ARGS, top) && total >= length * FILM;
        int count = even ? max(wanted, length) : wanted;
        int room = end;
        while (room < to + count && room < end + REACH && lift(ARGS, line, room, high)) room++;
        count = min(count, room - to);
        even = count < wanted || (even && count == length);
        int each = even ? divided(total, count) : FULL;
        refill(ARGS, line, start, end, to, count, each, even ? total - each * count : 0, even ? 0 : extra);
        extra = even ? 0 : clamp(count * FULL + extra - total, -HALF, HALF);

        int speed = min(clamp(surge, 0, 1 << 20) * (SPEED / FULL) * 16 / (12 + length), fastest);
        if (!covered && speed > SPEED * 3 / 4) launch(ARGS, line, max(end, to + 1), to + count, speed);
        to += count;
        start = room;
    }
    for (int y = to; y < start; y++) {
        put_air(ARGS, AT(y));
        STIR(y);
    }
    return start;
}

// The pressure on the top of the sealed run that ends at `top`: that which keeps the mean that the rows gave it.
int load_on(PARAMS, ivec4 line, int top, int low) {
    int weight = 0, sum = 0, known = 0;
    for (int y = top; y >= max(low, top - 2 * SEGMENT) && is_pooled(words[AT(y)]); y--) {
        int at = AT(y), pressure = pressure_at(ARGS, at);
        weight += trait_of(ARGS, words[at], WEIGHT) * (FULL / WATER_WEIGHT);
        sum += pressure > 0 ? pressure - weight : 0;
        known += pressure > 0 ? 1 : 0;
    }
    return sum > 0 ? sum / known : 0;
}

// Gives each pooled cell in [low, end) the weight above it, with the blow of whatever has just landed, which fades
// with depth. It also mends the footing of the air that stacking has uncovered.
void weigh(PARAMS, ivec4 line, int low, int end, int high) {
    int load = 0, blow = 0, sealed = 0, above = 0;
    for (int y = end - 1; y >= low; y--) {
        if (y + 1 >= FETCHED && is_bare(ARGS, line, y + 1 - FETCHED) && above == 0) {
            y -= FETCHED - 1;
            continue;
        }
        int at = AT(y), cell = words[at], old = words[at + LOAD], pressure = 0;
        if (is_pooled(cell)) {
            int weight = trait_of(ARGS, cell, WEIGHT), speed = -velocity(ARGS, at, 1);
            if (!is_pooled(above)) {
                bool filled = is_pressed(ARGS, at) || mass_of(cell) >= FULL - MASS_SLACK;
                sealed = filled && is_sealed(ARGS, line, y + 1, high) ? SEALED : 0;
                if (load == 0 && sealed != 0) load = load_on(ARGS, line, y, low);
            }
            int own = (sealed != 0 ? FULL : mass_of(cell)) * weight / WATER_WEIGHT;
            load = min(load + own, MAX_PRESSURE);
            blow -= (blow + 3) / 4;
            if (speed != 0) {
                int steps = max(speed, 0) / GRAVITY;  // of falling, that would give this speed
                blow = max(blow, min(blow + own * steps / 2, steps * steps * weight / 4));
                set_climb(ARGS, at, 0);
                STIR(y);
            }
            int below = y > low ? words[AT(y - 1)] : 0;
            bool meets = sealed == 0 && is_pooled(below) && !same_liquid(cell, below);
            int odd = meets ? divided(clamp(mass_of(below) - FULL, -HALF, HALF) * weight, WATER_WEIGHT) : 0;
            pressure = clamp(load + blow + odd, 1, MAX_PRESSURE) | sealed;
        } else {
            bool adrift = load > 0 && is_loose(cell) && (cell & FOOTING) == SUPPORTED;
            load = adrift ? load + FULL : 0;
            blow = 0;
        }
        if (pressure != old) {
            words[at + LOAD] = pressure;
            STIR(y);
        }
        if (y < end - 1 && is_air(above)) set_footing(ARGS, line, y + 1, footing_on(cell));
        above = cell;
    }
}
