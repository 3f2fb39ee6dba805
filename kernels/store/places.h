// Turns the number of a brick, a direction or a page into a place.
#define brick_counts ((size + (BRICK - 1)) / BRICK)

// In bricks, within a grid that has `counts` of them.
ivec3 brick_place(ivec3 counts, int brick) {
    int row = brick / counts.x;
    return ivec3(brick - row * counts.x, row % counts.y, row / counts.y);
}

// 0, 1 or 2 along each axis: before the brick, level with it, or after it.
// It multiplies by 1/3 and 1/9, since NVIDIA's OpenGL takes 25 instructions to divide by a constant.
ivec3 sides_of(int direction) {
    int row = direction * 11 >> 5, plane = direction * 57 >> 9;
    return ivec3(direction - 3 * row, row - 3 * plane, plane);
}

// The first cell of a page of an atlas. voxca/compute/store/atlas.py describes the shift.
ivec3 corner_in_atlas(int page, int shift) {
    int last = (1 << shift) - 1;
    return ivec3(page & last, page >> shift & last, page >> 2 * shift) * BRICK;
}
