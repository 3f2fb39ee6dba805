// One pass of viscosity, with its share of the push from the last step's pressure.
#include "river/grid.h"
#pragma group LANES ROWS
#pragma readonly float u, v, pressure, gate_x, gate_z
#pragma readonly int friction
#pragma buffer float new_u, new_v
#pragma scalar float viscosity, share, slider_speed

#define laplacian(speed, grip) ((speed[i - 1] + speed[i + 1]) + (speed[i - STRIDE] + speed[i + STRIDE]) - grip * speed[i])

void run(PARAMS) {
    if (outside(global_id)) return;
    int i = index_of(global_id);
    float grip_x = float(friction[i] & 255), grip_z = float((friction[i] >> 8) & 255), sliders = float(friction[i] >> 16);
    float pull_x = laplacian(u, grip_x) + 2.0f * slider_speed * sliders, pull_z = laplacian(v, grip_z);
    new_u[i] = gate_x[i] * flushed(u[i] + viscosity * pull_x + share * (pressure[i - 1] - pressure[i]));
    new_v[i] = gate_z[i] * flushed(v[i] + viscosity * pull_z + share * (pressure[i - STRIDE] - pressure[i]));
}
