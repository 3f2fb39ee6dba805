// One generation. A thread takes a word of four cells through a brick's layers, so it reads each layer once.
// Bytes are coded as in voxca/automata/life/coding.py. Those past the end of a row are always 0.
#pragma group GROUP_X GROUP_Y
#pragma readonly uint cells
#pragma buffer uint result
#pragma volume shown
#pragma scalar uint survive, birth, ages, highest, wraps, outside

#define ONES 0x01010101u
// NEIGHBOURS has a bit for each cell of the 3x3x3 cube, x fastest. A 2D rule has none in the first layer.
#define REACH ((NEIGHBOURS & 511) == 0 ? 0 : 1)

// 1 in each byte that is from 1 to `ages`, which is below 128.
uint alive_bytes(PARAMS, uint word) {
    uint low = word & (127u * ONES);
    return (((low + 127u * ONES) & ~(low + (127u - ages) * ONES) & ~word) >> 7) & ONES;
}

int wrapped(int at, int side) {
    return at < 0 ? side - 1 : at >= side ? 0 : at;
}

// For the cells of the word at x: whether each has a live cell to its left, at its place, and to its right.
uvec3 live_row(PARAMS, int x, int y, int z) {
    ivec3 size = shown_size;
    int end = min(x + 4, size.x);
    int left = wrapped(x - 1, size.x), right = wrapped(end, size.x);
    int row = (wrapped(z, size.z) * size.y + wrapped(y, size.y)) * ((size.x + 3) >> 2);
    uint middle = alive_bytes(ARGS, cells[row + (x >> 2)]);
    uint before = (cells[row + (left >> 2)] >> (8 * (left & 3))) & 255u;
    uint after = cells[row + (right >> 2)] & 255u;
    before = wraps == 0u && x == 0 ? outside : uint(before - 1u < ages);
    after = wraps == 0u && end == size.x ? outside : uint(after - 1u < ages);
    if (wraps == 0u && (y < 0 || y >= size.y || z < 0 || z >= size.z))
        return uvec3(outside * ONES, outside * ONES, outside * ONES);
    return uvec3((middle << 8) | before, middle, (middle >> 8) | (after << (8 * (end - x - 1))));
}

uint row_sum(uvec3 row, int bits) {
    return ((bits & 1) != 0 ? row.x : 0u) + ((bits & 4) != 0 ? row.z : 0u) + ((bits & 2) != 0 ? row.y : 0u);
}

uint layer_sum(uvec3 low, uvec3 middle, uvec3 high, int bits) {
    return row_sum(low, bits) + row_sum(high, bits >> 6) + row_sum(middle, bits >> 3);
}

// What a layer adds to the counts of the next layer, of itself, and of the one before.
uvec3 layer_sums(PARAMS, int x, int y, int z) {
    uvec3 low = live_row(ARGS, x, y - 1, z), middle = live_row(ARGS, x, y, z), high = live_row(ARGS, x, y + 1, z);
    return uvec3(
        layer_sum(low, middle, high, NEIGHBOURS),
        layer_sum(low, middle, high, NEIGHBOURS >> 9),
        layer_sum(low, middle, high, NEIGHBOURS >> 18));
}

uint next_cell(PARAMS, uint cell, uint count) {
    uint fading = max(cell, ages);
    uint next = fading == highest ? 0u : fading + 1u;
    if (cell <= ages && ((survive >> count) & 1u) != 0u) next = min(cell + 1u, ages);
    return cell == 0u ? (birth >> count) & 1u : next;
}

void run(PARAMS) {
    ivec3 size = shown_size;
    int x = global_id.x * 4, y = global_id.y, first = global_id.z * BRICK;
    if (x >= size.x || y >= size.y) return;
    uint in_row = 0xFFFFFFFFu >> (8 * max(x + 4 - size.x, 0));

    uint from_before = REACH == 1 ? layer_sums(ARGS, x, y, first - 1).x : 0u;
    uvec3 here = layer_sums(ARGS, x, y, first);
    bool changed = false;
    for (int z = first; z < min(first + BRICK, size.z); z++) {
        uvec3 after = uvec3(0u, 0u, 0u);
        if (REACH == 1 || z + 1 < size.z) after = layer_sums(ARGS, x, y, z + 1);
        uint counts = from_before + here.y + after.z;
        from_before = here.x;
        here = after;

        int index = (z * size.y + y) * ((size.x + 3) >> 2) + global_id.x;
        uint word = cells[index], next = 0u;
        for (int shift = 0; shift < 32; shift += 8)
            next |= next_cell(ARGS, (word >> shift) & 255u, (counts >> shift) & 255u) << shift;
        next &= in_row;
        result[index] = next;
        if (next != word) {
            store_voxels4(shown, x, y, z, next);
            changed = true;
        }
    }
    if (changed) touch_brick(shown, x, y, first);
}
