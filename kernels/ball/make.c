// Makes the bricks that the ball's surface crosses, a thread for each 4x1x16 cells. See ball/tables.py.
#pragma group GROUP_WIDTH GROUP_HEIGHT
#pragma volume shown
// The terms of the three axes, the stripes, and the least and most terms of each layer of bricks.
#pragma readonly int tables
#pragma scalar int layers, limit

void run(PARAMS) {
    int x = 4 * global_id.x, y = global_id.y, first_z = BRICK * group_id.z;
    if (x >= shown_size.x || y >= shown_size.y) return;

    int table = BRICK * layers;
    int of_x = 4 * table + x / BRICK, of_y = 4 * table + layers + group_id.y;
    int of_z = 4 * table + 2 * layers + group_id.z;
    int least = tables[of_x] + tables[of_y] + tables[of_z];
    int most = tables[of_x + 3 * layers] + tables[of_y + 3 * layers] + tables[of_z + 3 * layers];
    if (least > limit || most <= limit) return;

    ivec4 terms = ivec4(tables[x], tables[x + 1], tables[x + 2], tables[x + 3]) + tables[table + y];
    uint stripe = uint(tables[3 * table + y]);
    for (int z = first_z; z < min(first_z + BRICK, shown_size.z); z++) {
        int room = limit - tables[2 * table + z];
        uint solid = uint(terms.x <= room) | uint(terms.y <= room) << 8
                   | uint(terms.z <= room) << 16 | uint(terms.w <= room) << 24;
        store_voxels4(shown, x, y, z, solid * stripe);
    }
    if (x % BRICK == 0 && local_id.y == 0) touch_brick(shown, x, y, first_z);
}
