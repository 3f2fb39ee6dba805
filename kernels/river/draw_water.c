// Draws the water over the map. A word of `backdrop` is a look, and above it a shade.
#include "river/grid.h"
#pragma group LANES ROWS
#pragma readonly float u, v, dye, foam, pressure
#pragma readonly int backdrop
#pragma volume types, shade
#pragma scalar int overlay

float shown(PARAMS, int i) {
    if (overlay == SHOW_SPEED) return length(vec2(u[i] + u[i + 1], v[i] + v[i + STRIDE])) / (2.0f * HALF_SPEED);
    return overlay == SHOW_VORTICITY ? curl_at(i) / HALF_VORTICITY : pressure[i] / HALF_PRESSURE;
}

void run(PARAMS) {
    ivec3 at = global_id;
    if (at.x >= types_size.x || at.y >= types_size.y) return;
    int i = index_of(at), look = backdrop[i] & 255, tint = backdrop[i] >> 8;
    if (look >= LOOK_WATER && overlay < 0) {
        look += int(foam[i] * float(LOOK_FOAM_LEVELS - 1) + 0.5f);
        tint = int(dye[i] * 255.0f);
    } else if (look >= LOOK_WATER) {
        float value = shown(ARGS, i);
        look = value >= 0.0f ? LOOK_POSITIVE : LOOK_NEGATIVE;
        tint = int(255.0f * value * value / (1.0f + value * value));
    }
    store_voxel(types, at.x, at.y, 0, uint(look));
    store_voxel(shade, at.x, at.y, 0, uint(tint));
}
