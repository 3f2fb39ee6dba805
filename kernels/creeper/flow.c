// One flow. A thread takes a cell down ROWS rows, so it reads each row once.
//
// Surfaces and fluid are multiplied by the rate, and rounded, before they are compared. So two neighbours
// agree on the whole number that passes between them, and a cell never gives away more than it holds.
// The map is mirrored at its edges, where nothing leaves.
#pragma group GROUP
#pragma readonly uint words
#pragma buffer uint result
#pragma scalar ivec2 size
#pragma scalar uint rate

// A cell's scaled surface, and the most that it gives to one neighbour.
ivec2 scaled(PARAMS, uint word) {
    uint fluid = word & uint(FLUID_MASK);
    uint surface = (word >> TERRAIN_SHIFT) * uint(FULL) + fluid;
    return ivec2(int((surface * rate) >> RATE_BITS), int((fluid * rate) >> RATE_BITS));
}

int gain(ivec2 own, ivec2 other) {
    return min(max(other.x - own.x, -own.y), other.y);
}

void run(PARAMS) {
    int x = global_id.x, first = global_id.y * ROWS;
    if (x >= size.x) return;
    int left = max(x - 1, 0), right = min(x + 1, size.x - 1);

    int row = max(first - 1, 0) * size.x;
    ivec2 north_west = scaled(ARGS, words[row + left]), north_east = scaled(ARGS, words[row + right]);
    ivec2 north = scaled(ARGS, words[row + x]);
    row = first * size.x;
    uint word = words[row + x];
    ivec2 west = scaled(ARGS, words[row + left]), east = scaled(ARGS, words[row + right]);
    ivec2 own = scaled(ARGS, word);
    for (int i = 0; i < ROWS; i++) {
        int z = first + i;
        row = min(z + 1, size.y - 1) * size.x;
        uint next = words[row + x];
        ivec2 south_west = scaled(ARGS, words[row + left]), south_east = scaled(ARGS, words[row + right]);
        ivec2 south = scaled(ARGS, next);
        int net = gain(own, north_west) + gain(own, north) + gain(own, north_east)
            + gain(own, west) + gain(own, east)
            + gain(own, south_west) + gain(own, south) + gain(own, south_east);
        if (z < size.y) result[z * size.x + x] = word + uint(net);
        north_west = west, north = own, north_east = east;
        west = south_west, own = south, east = south_east;
        word = next;
    }
}
