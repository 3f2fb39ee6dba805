// Carries the velocity along itself, and slows it by the friction of the bed.
#include "river/grid.h"
#include "river/cubic.h"
#pragma group LANES ROWS
#pragma readonly float u, v, gate_x, gate_z
#pragma buffer float new_u, new_v
#pragma scalar float drag

// The speed that arrives in one step at a face across x, or across z, where the water moves at (a, b).
float arriving(PARAMS, bool across_x, float a, float b) {
    float dx = -limited(a), dz = -limited(b);
    int x = clamp(global_id.x + PAD + int(floor(dx)), 1, STRIDE - 3);
    int z = clamp(global_id.y + PAD + int(floor(dz)), 1, grid.y + 2 * PAD - 3);
    int at = z * STRIDE + x;
    float tx = dx - floor(dx), tz = dz - floor(dz);
    float speed = across_x ? cubic(u, at, tx, tz) : cubic(v, at, tx, tz);
    return limited(speed) / (1.0f + drag * sqrt(a * a + b * b));
}

void run(PARAMS) {
    if (outside(global_id)) return;
    int i = index_of(global_id), up = i - STRIDE, down = i + STRIDE;
    float mean_u = ((u[up] + u[i]) + (u[up + 1] + u[i + 1])) * 0.25f;
    float mean_v = ((v[i - 1] + v[i]) + (v[down - 1] + v[down])) * 0.25f;
    new_u[i] = gate_x[i] != 0.0f ? arriving(ARGS, true, u[i], mean_v) : 0.0f;
    new_v[i] = gate_z[i] != 0.0f ? arriving(ARGS, false, mean_u, v[i]) : 0.0f;
}
