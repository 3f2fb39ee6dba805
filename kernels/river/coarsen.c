// Down the V-cycle: relaxes from zero, and sums what residual is left into the next level. It is all in red cells.
#include "river/sweep.h"
#pragma buffer float coarse

float red(PARAMS, int x, int z) {
    return residual[z * STRIDE + x] * reciprocal[z * STRIDE + x];
}

void run(PARAMS) {
    if (outside(global_id * 2)) return;
    int x = global_id.x * 2 + PAD, z = global_id.y * 2 + PAD;
    coarse[coarse_index(x, z)] = black_around(ARGS, x, z) + black_around(ARGS, x + 1, z + 1);
}
