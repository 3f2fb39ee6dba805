// Stacks each run of pooled liquid, so that every cell under its surface is full. A stratum is the part of a run that
// is one liquid. No run touches another, so a thread takes those that start in one column of one brick.
#pragma readonly int pooled
#include "sandbox/pool.h"

// Moves the liquid from `start` up, and what lies on it, one cell higher. Returns whether there was room.
bool lift(PARAMS, ivec4 line, int start) {
    int top = start;
    while (top < size.y && is_pooled(MATTER_OF(AT(top)))) top++;
    int air = headroom(ARGS, line, top);
    if (air >= 0) RECORD_OF(AT(air) >> HOME_SHIFT, WET) = clock;
    for (int y = air; y > start; y--) {
        swap(ARGS, AT(y), AT(y - 1));
        MATTER_OF(AT(y)) |= SUPPORTED;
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
            newest = MATTER_OF(from);
            if (held < HALF) cell = newest;
            held += mass_of(newest);
            int share = divided(mass_of(newest) * 256, held);
            drift = mixed(drift, DRIFT_OF(from), share);
            heat = mixed(heat, HEAT_OF(from), share);
        }
        int at = AT(to + j), mass = min(held, wanted), filled = with_mass(cell, mass) & ~FOOTING;
        int old = MATTER_OF(at), old_drift = DRIFT_OF(at), old_heat = HEAT_OF(at);
        filled |= (old & FOOTING) | SUPPORTED;
        if (old != filled) MATTER_OF(at) = filled;
        if (old_drift != drift) DRIFT_OF(at) = drift;
        if (old_heat != heat) HEAT_OF(at) = heat;
        if (((old | SUPPORTED) ^ filled) != 0 || old_drift != drift || old_heat != heat) stir(ARGS, at);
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

// Stacks the run that starts at `start`. Where two liquids meet inside a cell, the lower
// one keeps the odd mass, and the upper one makes up for it, so that both stand at their true height.
void stack_run(PARAMS, ivec4 line, int start) {
    int to = start, extra = 0;
    bool covered = true;
    while (covered) {
        int first = MATTER_OF(AT(start)), end = start, total = 0, fastest = 0;
        while (end < size.y) {
            int at = AT(end);
            if (!is_pooled(MATTER_OF(at)) || !same_liquid(first, MATTER_OF(at))) break;
            total += mass_of(MATTER_OF(at));
            fastest = max(fastest, max(magnitude(velocity(ARGS, at, 0)), magnitude(velocity(ARGS, at, 2))));
            end++;
        }
        int top = AT(end - 1), length = end - start;
        int surge = total - length * FULL + max(FULL - mass_of(MATTER_OF(top)), 0);
        covered = end < size.y && is_pooled(MATTER_OF(AT(end)));
        bool sealed = covered ? (LOAD_OF(top) & SEALED) != 0 : is_sealed(ARGS, line, end);

        int wanted = max((total - extra + (covered ? HALF : FULL - 1)) / FULL, 1);
        bool even = sealed && is_pressed(ARGS, top) && total >= length * FILM;
        int count = even ? max(wanted, length) : wanted;
        int room = end;
        while (room < to + count && room < end + REACH && lift(ARGS, line, room)) room++;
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
}

void run(PARAMS) {
    ivec3 foot = own_foot(ARGS);
    if (!in_world(ARGS, foot)) return;
    int under = foot.y > 0 ? home_at(ARGS, foot - ivec3(0, BRICK, 0)) : 0, bits = pooled[thread_index];
    int lower = is_wanted(ARGS, under) ? pooled[under * (BRICK * SLICES) + thread_index % (BRICK * SLICES)] : 0;
    ivec4 line = line_through(ARGS, foot);
    for (int starts = bits & ~(bits << 1 | lower >> 15); starts != 0; starts &= starts - 1)
        stack_run(ARGS, line, foot.y + lowest_bit(uint(starts)));
}
