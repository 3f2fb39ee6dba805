// Brings a relief up to date, a thread a column. `raised` holds each column's last span, so most are left alone.
// voxca/automata/heightmap/relief.py describes the rest.
#pragma group GROUP
#pragma volume relief
#pragma readonly_volume tops
#pragma readonly uint spans, strata
#pragma buffer uint raised

int start_of(uint span) { return int(span & ((1u << END_SHIFT) - 1u)); }
int end_of(uint span) { return int(span >> END_SHIFT); }

void run(PARAMS) {
    int x = global_id.x, z = global_id.y, column = z * relief_size.x + x;
    if (x >= relief_size.x) return;
    uint span = spans[column], before = raised[column], top = load_voxel(tops, x, z, 0);
    int start = start_of(span), end = end_of(span);
    if (span == before && (start >= end || load_voxel(relief, x, start, z) == top)) return;
    raised[column] = span;
    for (int y = min(start, start_of(before)); y < max(end, end_of(before)); y++) {
        uint value = y < start ? strata[y] : y < end ? top : 0u;
        if (load_voxel(relief, x, y, z) != value) {
            store_voxel(relief, x, y, z, value);
            touch_brick(relief, x, y, z);
        }
    }
}
