// Down the V-cycle: relaxes red and then black from zero, and sums the residual, now all in red cells, into
// the next level. Neighbours are worked out again wherever they are needed, so nothing is stored.
#include "river/level.h"
#pragma group LANES ROWS
#pragma buffer float coarse

#define around_of(value) \
    around(i, value(ARGS, i - 1), value(ARGS, i + 1), value(ARGS, i - STRIDE), value(ARGS, i + STRIDE))

float red(PARAMS, int i) { return residual[i] * reciprocal[i]; }
float black(PARAMS, int i) { return (residual[i] + around_of(red)) * reciprocal[i]; }
float left_in(PARAMS, int i) { return around_of(black); }

void run(PARAMS) {
    if (outside(global_id * 2)) return;
    int i = index_of(global_id * 2);
    coarse[coarse_index(global_id)] = left_in(ARGS, i) + left_in(ARGS, i + STRIDE + 1);
}
