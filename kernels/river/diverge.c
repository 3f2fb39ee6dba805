// Sets up the pressure solve: the water that would pile up in each cell. Reports how much enters and leaves.
#include "river/reduce.h"
#pragma readonly float u, v, supply
#pragma readonly int cells
#pragma buffer float residual, change
#pragma scalar float rate

vec4 visit(PARAMS, int i) {
    float given = rate * supply[i], outflow = (u[i + 1] - u[i]) + (v[i + STRIDE] - v[i]);
    bool flowing = is_flowing(cells[i]);
    residual[i] = flowing ? given - outflow : 0.0f;
    change[i] = 0.0f;
    return vec4(magnitude(flowing ? given : outflow), 0.0f, 0.0f, 0.0f);
}
