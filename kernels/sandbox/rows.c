// Levels each chain of liquid along x or z that has support. The chain shares out its water, its oil and its
// pressure evenly, and mass is pushed from where the pressure was high to where it was low.
#include "sandbox/segment.h"

// Oil under water is a bubble, which levelling would smear.
bool is_barrier(int cell) { return cell < 0 || (oil_in(cell) >= DROPLET && (cell & AFLOAT) == 0); }
bool links(int cell) { return is_supported(cell) || mass_in(cell) >= HALF; }
bool is_unknown(int cell, int pressure) { return pressure == 0 && mass_in(cell) >= HALF; }

// The cells that level together with the wet one at `start`. `flags` gathers their bits.
int chain_length(PARAMS, int start, int stride, int most, OUT(int, flags)) {
    int last = cells[start], reach = 0, count = 1;
    REF(flags) = last;
    for (; count < most; count++) {
        if (mass_in(last) > 0) reach = mass_in(last) < FILM ? 0 : oil_in(last) > water_in(last) ? REACH / 2 : REACH;
        int cell = cells[start + count * stride];
        if (is_barrier(cell) || !(links(last) || links(cell)) || (mass_in(cell) == 0 && reach == 0)) break;
        reach--;
        REF(flags) |= cell;
        last = cell;
    }
    return count;
}

// `flow` is the way that `stride` goes, and oil stands still if `thick`. Returns whether anything changed.
bool even_out(PARAMS, int start, int stride, int count, int flow, bool thick) {
    // Each vector is water, oil and pressure.
    ivec3 sum = ivec3(0, 0, 0), most = sum, least = sum + MAX_PRESSURE;
    int unknown = 0;  // cells that have no pressure yet, and count as having the mean
    for (int j = 0; j < count; j++) {
        int cell = cells[start + j * stride];
        ivec3 held = ivec3(water_in(cell), oil_in(cell), pressures[start + j * stride]);
        sum += held;
        bool blind = is_unknown(cell, held.z);
        least = min(least, ivec3(held.x, held.y, blind ? MAX_PRESSURE : held.z));
        most = max(most, held);
        unknown += blind ? 1 : 0;
    }
    int gap = max(most.z - least.z, 0), guess = unknown > 0 && unknown < count ? sum.z / (count - unknown) : 0;
    sum.z += guess * unknown;
    bool uneven = max(most.x - least.x, most.y - least.y) > MASS_SLACK, oily = sum.y > sum.x;
    if (!(uneven || guess > 0 || gap > PRESSURE_SLACK) || (oily && thick)) return false;

    ivec3 mean = sum / count, odd = sum - mean * count;
    int limit = min(min(oily ? mean.y : mean.x, HALF), MASS_MASK - 1 - max(mean.x, mean.y));
    int shift = PUSH_SHIFT;
    while (limit > 0 && (gap >> shift) >= limit) shift++;
    // Pushes are differences of a running sum that ends at zero, so rounding loses no mass.
    int gained = 0, pushed = 0, crossing = 0;
    for (int j = 0; j < count; j++) {
        int at = start + j * stride, cell = cells[at];
        int load = mean.z + (j < odd.z ? 1 : 0);
        gained += load - (is_unknown(cell, pressures[at]) ? guess : pressures[at]);
        int push = limit > 0 ? (gained >> shift) - pushed : 0;
        pushed += push;
        int water = mean.x + (j < odd.x ? 1 : 0) + (oily ? 0 : push);
        int oil = mean.y + (j < odd.y ? 1 : 0) + (oily ? push : 0);
        int entering = crossing;
        crossing += mass_in(cell) - water - oil;
        int current = entering + crossing;
        int way = current > 2 * CURRENT ? flow : current < -2 * CURRENT ? flow ^ FLOW_BACK : cell & FLOW_MASK;
        cells[at] = (cell & SUPPORTED) | way | (oil > 0 ? AFLOAT : 0) | water | (oil << OIL_SHIFT);
        pressures[at] = load;
    }
    return true;
}

void run(PARAMS) {
    ivec3 first;
    int count, bits;
    if (!find_segment(ARGS, ADDRESS(first), ADDRESS(count), ADDRESS(bits))) return;
    int start = index_of(ARGS, first), stride = index_of(ARGS, AXIS_STEP), flow = AXIS == 0 ? FLOW_X : FLOW_Z;
    if ((bits & 1) != 0) {  // chains grow onto dry ground only at their far end, so the two ways take turns
        start += (count - 1) * stride;
        stride = -stride;
        flow |= FLOW_BACK;
    }
    bool bearing = false, changed = false;
    for (int j = 0; j < count; j++) bearing = cells[start + j * stride] >= SUPPORTED || bearing;
    for (int j = 0; bearing && j < count - 1;) {
        int at = start + j * stride, chain = 1, flags = 0;
        if (!is_barrier(cells[at]) && mass_in(cells[at]) > 0)
            chain = chain_length(ARGS, at, stride, count - j, ADDRESS(flags));
        if (chain > 1 && is_supported(flags) && even_out(ARGS, at, stride, chain, flow, (bits & 2) != 0))
            changed = true;
        j += chain;
    }
    if (changed) stir_segment(ARGS, first, count);
}
