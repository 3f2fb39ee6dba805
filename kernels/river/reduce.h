// A group covers REPORT_ROWS rows, a thread a column, and reports three sums and a maximum for the host to combine.
#include "river/grid.h"
#pragma group LANES
#pragma buffer vec4 reports
#pragma shared vec4 lanes[LANES]

// The kernel defines its work on one cell, and what that adds to the report.
vec4 visit(PARAMS, int i);

vec4 combined(vec4 a, vec4 b) {
    return vec4(a.xyz + b.xyz, max(a.w, b.w));
}

void run(PARAMS) {
    vec4 report = vec4(0.0f);
    for (int row = 0; row < REPORT_ROWS; row++) {
        ivec2 at = ivec2(global_id.x, group_id.y * REPORT_ROWS + row);
        if (!outside(at)) report = combined(report, visit(ARGS, index_of(at)));
    }
    lanes[local_id.x] = report;
    sync_group();
    if (local_id.x == 0) {
        for (int lane = 1; lane < LANES; lane++) report = combined(report, lanes[lane]);
        reports[group_index] = report;
    }
}
