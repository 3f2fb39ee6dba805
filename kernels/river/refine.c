// Up the V-cycle: adds the next level's estimate to the sweep that went down, then relaxes black, then red.
#include "river/sweep.h"
#pragma readonly float coarse
#pragma buffer float estimate

float red(PARAMS, int x, int z) {
    return residual[z * STRIDE + x] * reciprocal[z * STRIDE + x] + coarse[coarse_index(x, z)];
}

void run(PARAMS) {
    if (outside(global_id * 2)) return;
    int x = global_id.x * 2 + PAD, z = global_id.y * 2 + PAD;
    int first = z * STRIDE + x, last = first + STRIDE + 1;
    vec4 square = vec4(
        (residual[first] + black_around(ARGS, x, z)) * reciprocal[first],
        black(ARGS, x + 1, z),
        black(ARGS, x, z + 1),
        (residual[last] + black_around(ARGS, x + 1, z + 1)) * reciprocal[last]);
    estimate[first] = square.x;
    estimate[first + 1] = square.y;
    estimate[last - 1] = square.z;
    estimate[last] = square.w;
}
