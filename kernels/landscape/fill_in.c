// Makes a cube of each sketch: see voxca/automata/landscape/plots/sketches.py. A group takes a sketch, and a thread a row.
#pragma group 256
#pragma readonly uint sketches
#pragma buffer uint cubes

int byte_at(PARAMS, int at) { return int(sketches[group_index * (SKETCH / 4) + at / 4] >> (8 * (at & 3)) & 255u); }

// For a cell of a brick: the block before it, counted from the one before the brick; and how far past that
// block's middle it is, in eighths.
ivec2 between(int cell) { return ivec2((cell + 2) >> 2, 2 * ((cell + 2) & 3) + 1); }

void run(PARAMS) {
    int row = local_id.x;
    ivec2 y = between(row % BRICK), z = between(row / BRICK);
    int obstacles = byte_at(ARGS, OBSTACLES_AT + 2 * row) | byte_at(ARGS, OBSTACLES_AT + 2 * row + 1) << 8;
    int gloom[SIDE];
    for (int x = 0; x < SIDE; x++) {
        int at = (z.x * SIDE + y.x) * SIDE + x;
        int front = byte_at(ARGS, at) * (8 - y.y) + byte_at(ARGS, at + SIDE) * y.y;
        int back = byte_at(ARGS, at + SIDE * SIDE) * (8 - y.y) + byte_at(ARGS, at + SIDE * SIDE + SIDE) * y.y;
        gloom[x] = front * (8 - z.y) + back * z.y;
    }
    for (int word = 0; word < 4; word++) {
        uint values = 0u;
        for (int cell = 4 * word; cell < 4 * word + 4; cell++) {
            ivec2 x = between(cell);
            int value = (gloom[x.x] * (8 - x.y) + gloom[x.x + 1] * x.y) >> 9;
            values |= uint((obstacles >> cell & 1) != 0 ? OBSTACLE : value) << (8 * (cell & 3));
        }
        cubes[(group_index * 256 + row) * 4 + word] = values;
    }
}
