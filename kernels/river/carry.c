// Carries dye and foam with the water. Neither can cross a bank, however thin it is or fast the water.
#include "hash.h"
#include "river/grid.h"
#include "river/cubic.h"
#pragma group LANES ROWS
#pragma readonly float u, v, dye, foam, ink
#pragma readonly int cells
#pragma buffer float new_dye, new_foam
#pragma scalar float inflow, lasting, froth
#pragma scalar uint salt

// Once an offset from a cell's centre passes a face, moves to the next cell, unless that is a bank.
void hop(PARAMS, OUT(int, at), OUT(float, offset), int stride) {
    int way = int(REF(offset) > 0.5f) - int(REF(offset) < -0.5f);
    if (cells[REF(at) + way * stride] < WATER) way = 0;
    REF(at) += way * stride;
    REF(offset) = clamp(REF(offset) - float(way), -0.5f, 0.5f);
}

#define both(at) vec2(dye[at], foam[at])

// The dye and the foam at an offset from a cell's centre, from only the cells that are joined to it.
vec2 sample_at(PARAMS, int at, float ox, float oz) {
    int side_x = ox >= 0.0f ? 1 : -1, side_z = oz >= 0.0f ? STRIDE : -STRIDE;
    bool wet_x = cells[at + side_x] >= WATER, wet_z = cells[at + side_z] >= WATER;
    bool wet_corner = cells[at + side_x + side_z] >= WATER && (wet_x || wet_z);
    if (wet_x && wet_z && wet_corner) {
        int low = at + min(side_x, 0) + min(side_z, 0);
        float tx = ox - floor(ox), tz = oz - floor(oz);
        return vec2(cubic(dye, low, tx, tz), cubic(foam, low, tx, tz));
    }
    float ax = magnitude(ox), az = magnitude(oz);
    vec2 own = both(at), result = own;
    if (wet_x) result += ax * (1.0f - az) * (both(at + side_x) - own);
    if (wet_z) result += az * (1.0f - ax) * (both(at + side_z) - own);
    if (wet_corner) result += ax * az * (both(at + side_x + side_z) - own);
    return result;
}

void run(PARAMS) {
    if (outside(global_id)) return;
    int i = index_of(global_id), cell = cells[i];
    if (cell == SOURCE || cell == SPRING || cell < WATER) {
        new_dye[i] = inflow * ink[i];
        new_foam[i] = 0.0f;
        return;
    }
    float dx = -limited((u[i] + u[i + 1]) * 0.5f), dz = -limited((v[i] + v[i + STRIDE]) * 0.5f);
    int strides = int(max(magnitude(dx), magnitude(dz))) + 1, at = i;
    float ox = 0.0f, oz = 0.0f;
    for (int stride = 0; stride < strides; stride++) {
        ox += dx / float(strides);
        oz += dz / float(strides);
        hop(ARGS, ADDRESS(at), ADDRESS(ox), 1);
        hop(ARGS, ADDRESS(at), ADDRESS(oz), STRIDE);
    }
    vec2 carried = sample_at(ARGS, at, ox, oz);

    float bubbles = carried.y * FOAM_LASTING + froth * FOAM_GAIN * max(magnitude(curl_at(i)) - FOAM_CURL, 0.0f);
    uint square = uint((global_id.y / 2 << 16) + global_id.x / 2);
    if (float(hash_pair(salt, square) >> 8) < froth * SPECK_CHANCE * 16777216.0f) bubbles += SPECK;
    new_dye[i] = clamp(flushed(carried.x * lasting), 0.0f, 1.0f);
    new_foam[i] = clamp(flushed(bubbles), 0.0f, 1.0f);
}
