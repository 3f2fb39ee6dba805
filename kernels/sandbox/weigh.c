// Gives each pooled cell the weight above it, with the blow of whatever has just landed, which fades with depth. It
// also mends the footing of the air that stacking has uncovered.
//
// Weight passes down through pooled cells and those adrift among them. A thread takes one column of one brick: it
// leaves what bears weight from above the brick, and follows its own weight below.
#include "sandbox/pool.h"

bool is_adrift(int cell) { return is_loose(cell) && (cell & FOOTING) == SUPPORTED; }

// The pressure on the top of the sealed run that ends at `top`: that which keeps the mean that the rows gave it.
int load_on(PARAMS, ivec4 line, int top) {
    int weight = 0, sum = 0, known = 0;
    for (int y = top; y >= max(0, top - 2 * SEGMENT) && is_pooled(MATTER_OF(AT(y))); y--) {
        int at = AT(y), pressure = pressure_at(ARGS, at);
        weight += trait_of(ARGS, MATTER_OF(at), WEIGHT) * (FULL / WATER_WEIGHT);
        sum += pressure > 0 ? pressure - weight : 0;
        known += pressure > 0 ? 1 : 0;
    }
    return sum > 0 ? sum / known : 0;
}

// Whether the run that ends at `top` presses on what covers it. Where two liquids meet, its odd mass may be below.
bool is_filled(PARAMS, ivec4 line, int top) {
    int excess = max(mass_of(MATTER_OF(AT(top))), HALF) - FULL;
    for (int y = top - 1; y >= 0 && is_pooled(MATTER_OF(AT(y))); y--) excess += mass_of(MATTER_OF(AT(y))) - FULL;
    return excess >= -MASS_SLACK;
}

// The highest cell, from `top` down to `bottom`, that bears nothing from above `top`; or the one under them.
int first_unloaded(PARAMS, ivec4 line, int top, int bottom) {
    int y = top + 1;
    while (y < size.y && is_adrift(MATTER_OF(AT(y))) && !is_pooled(MATTER_OF(AT(y)))) y++;
    if (y == size.y || !is_pooled(MATTER_OF(AT(y)))) return top;
    for (y = top; y >= bottom; y--)
        if (!is_pooled(MATTER_OF(AT(y))) && !is_adrift(MATTER_OF(AT(y)))) break;
    return y;
}

void run(PARAMS) {
    ivec3 foot = own_foot(ARGS);
    if (!in_world(ARGS, foot)) return;
    ivec4 line = line_through(ARGS, foot);
    int top = min(foot.y + BRICK, size.y) - 1;
#if SLICES > 1
    if (top + 1 < size.y && is_wet(ARGS, AT(top + 1) >> HOME_SHIFT)) return;
    while (foot.y > 0 && is_wet(ARGS, AT(foot.y - 1) >> HOME_SHIFT)) foot.y -= BRICK;
#endif
    int y = first_unloaded(ARGS, line, top, foot.y);
    if (y < foot.y) return;
    int load = 0, blow = 0, sealed = 0, at = AT(y), cell = MATTER_OF(at), old = LOAD_OF(at), heat = HEAT_OF(at);
    int above = y + 1 < size.y && is_wanted(ARGS, AT(y + 1) >> HOME_SHIFT) ? MATTER_OF(AT(y + 1)) : SOLID | KIND_BITS;
    int air = headroom(ARGS, line, y + 1);
    for (bool bearing = false; y >= foot.y || (y >= 0 && bearing); y--) {
        int under = AT(max(y - 1, 0)), below = MATTER_OF(under), next_old = LOAD_OF(under), next_heat = HEAT_OF(under);
        int pressure = 0;
        if (is_pooled(cell)) {
            int weight = trait_of(ARGS, cell, WEIGHT), speed = -low_half(heat);
            if (!is_pooled(above)) {
                bool covered = seals(above) && (air < 0 || air > y + MOST_LIFTED);
                bool filled = covered && (is_pressed(ARGS, at) || is_filled(ARGS, line, y));
                bool unsure = covered && !filled && (old & SEALED) != 0;
                int held = unsure || (filled && load == 0) ? load_on(ARGS, line, y) : 0;
                sealed = filled || held > 0 ? SEALED : 0;
                if (load == 0) load = held;
            }
            int own = (sealed != 0 ? FULL : mass_of(cell)) * weight / WATER_WEIGHT;
            load = min(load + own, MAX_PRESSURE);
            blow -= (blow + 3) / 4;
            if (speed != 0) {
                int steps = max(speed, 0) / GRAVITY;  // of falling, that would give this speed
                blow = max(blow, min(blow + own * steps / 2, steps * steps * weight / 4));
                HEAT_OF(at) = halves(0, high_half(heat));
            }
            bool meets = sealed == 0 && is_pooled(below) && !same_liquid(cell, below);
            int odd = meets ? divided(clamp(mass_of(below) - FULL, -HALF, HALF) * weight, WATER_WEIGHT) : 0;
            pressure = clamp(load + blow + odd, 1, MAX_PRESSURE) | sealed;
            bool steady = (((pressure >> LEVEL_STEP) - (old >> LEVEL_SHIFT) + 1) & 7) <= 2;
            if (steady || (sealed != 0 && magnitude(mass_of(cell) - FULL) > STRAIN)) pressure |= old & STAGNATION;
            if (speed != 0) stir(ARGS, at);
        } else {
            load = load > 0 && is_adrift(cell) ? load + FULL : 0;
            blow = 0;
        }
        if (pressure != old) {
            LOAD_OF(at) = pressure;
            stir(ARGS, at);
        }
        if (is_air(above) && (above & FOOTING) != footing_on(cell)) {
            MATTER_OF(AT(y + 1)) = (above & ~FOOTING) | footing_on(cell);
            STIR(y + 1);
        }
        air = is_air(cell) ? y : blocks_lifting(cell) ? -1 : air;
        bearing = is_pooled(cell) || (bearing && is_adrift(cell));
        above = cell;
        at = under;
        cell = below;
        old = next_old;
        heat = next_heat;
    }
}
