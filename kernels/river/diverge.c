// Sets up the pressure solve: the water that would pile up in each cell.
#include "river/grid.h"
#pragma group LANES ROWS
#pragma readonly float u, v, supply
#pragma readonly int cells
#pragma buffer float residual, change
#pragma scalar float rate

void run(PARAMS) {
    if (outside(global_id)) return;
    int i = index_of(global_id);
    float gain = rate * supply[i] - ((u[i + 1] - u[i]) + (v[i + STRIDE] - v[i]));
    residual[i] = is_flowing(cells[i]) ? gain : 0.0f;
    change[i] = 0.0f;
}
