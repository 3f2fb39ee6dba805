// Passes support up each column, and stacks each run of supported liquid: water lowest, every cell full.
//
// Pressure is kept apart from mass, so liquid can push hard and still be nearly incompressible. Under a free
// surface it is the weight above. A run that is shut in, or cut by the segment's end, also bears a `load` on its
// top, which keeps the mean pressure that the rows gave it.
#include "sandbox/segment.h"

int capacity(int pressure) { return FULL + (pressure >> SQUEEZE_SHIFT); }

// Rewrites the run that stands on `start`, unless it is nearly right already. Returns its length.
int stack(PARAMS, int start, int most, OUT(bool, changed)) {
    int stride = extent.x;
    int run_length = 0, waters = 0, total = 0, room = 0, heads = 0, known = 0;
    int top = cells[start];
    bool buried = false;  // water lies on its oil: blocks let that oil rise, at a pace that can be seen
    while (true) {
        int pressure = pressures[start + run_length * stride];
        heads += pressure > 0 ? pressure + total : 0;
        known += pressure > 0 ? 1 : 0;
        waters += water_in(top);
        total += mass_in(top);
        room += capacity(pressure);
        run_length++;
        if (run_length == most || mass_in(top) < HALF) break;
        int above = cells[start + run_length * stride];
        buried = above >= 0 && oil_in(top) >= DROPLET && water_in(above) >= DROPLET;
        if (above < 0 || buried) break;
        top = above;
    }

    bool cut = run_length == most && mass_in(top) >= HALF;
    int excess = total - room;
    int load = known > 0 && mass_in(top) >= HALF ? max(heads / known - total, 0) : 0;
    // Read again: llvmpipe loses a value that was loaded in a loop which other threads go on with.
    int top_pressure = pressures[start + (run_length - 1) * stride];
    if (cut) load = max(load, top_pressure - mass_in(top));  // weight from above arrives at once
    bool stretched = cut && load > FULL && excess > -run_length * DROPLET;  // deep down, no gap may open
    if (!stretched && excess < -HALF) load = 0;
    int spread = (stretched ? excess : max(excess, 0)) + run_length * FULL;
    int share = spread / run_length - FULL, odd = spread % run_length;
    int afloat = cut ? top & AFLOAT : buried ? 0 : AFLOAT;

    bool differs = false;
    for (int commit = 0; commit == 0 || (commit == 1 && differs); commit++) {
        int left = total, water_left = waters, support = SUPPORTED;
        for (int j = 0; j < run_length && (commit == 1 || !differs); j++) {
            int at = start + j * stride;
            int old = cells[at], old_pressure = pressures[at];
            int held = min(left, capacity(old_pressure) + share + (j < odd ? 1 : 0));
            int held_water = min(water_left, held);
            int flags = support | (held > held_water ? afloat : 0);
            int pressure = held > 0 ? min(load + left, MAX_PRESSURE) : 0;
            if (commit == 1) {
                cells[at] = flags | held_water | ((held - held_water) << OIL_SHIFT);
                pressures[at] = pressure;
            } else {
                differs = flags != (old & ~MASSES) || int(abs(pressure - old_pressure)) > PRESSURE_SLACK
                    || int(max(abs(held - mass_in(old)), abs(held_water - water_in(old)))) > MASS_SLACK;
            }
            left -= held;
            water_left -= held_water;
            support = held >= HALF ? SUPPORTED : 0;
        }
    }
    if (differs) REF(changed) = true;
    return run_length;
}

void run(PARAMS) {
    ivec3 first;
    int count, bits;
    if (!find_segment(ARGS, ADDRESS(first), ADDRESS(count), ADDRESS(bits))) return;
    int start = index_of(ARGS, first);
    int support = cells[start] & SUPPORTED;  // as the segment below left it, on an earlier step
    bool changed = false;
    for (int j = 0; j < count;) {
        int at = start + j * extent.x;
        int cell = cells[at];
        if (support != 0 && is_wet(cell)) {
            j += stack(ARGS, at, count - j, ADDRESS(changed));
            support = mass_in(cells[start + (j - 1) * extent.x]) >= HALF ? SUPPORTED : 0;
            continue;
        }
        int marked = (is_empty(cell) ? 0 : cell & ~SUPPORTED) | support;
        bool relieved = pressures[at] != 0 && (cell < 0 || mass_in(cell) < HALF);
        if (marked != cell) cells[at] = marked;
        if (relieved) pressures[at] = 0;
        changed = changed || marked != cell || relieved;
        support = phase_of(cell) == SOLID ? SUPPORTED : phase_of(cell) <= LIQUID ? support : 0;
        j++;
    }
    if (changed) stir_segment(ARGS, first, count);
}
