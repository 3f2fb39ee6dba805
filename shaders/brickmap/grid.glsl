// Numbers the bricks, with x running fastest, and shares them among threads.

uniform uvec3 brick_counts;

uint brick_count() {
    return brick_counts.x * brick_counts.y * brick_counts.z;
}

ivec3 place_in(uvec3 counts, uint index) {
    uint row = index / counts.x;
    return ivec3(index % counts.x, row % counts.y, row / counts.y);
}

ivec3 brick_at(uint index) {
    return place_in(brick_counts, index);
}

uint index_of(ivec3 brick) {
    return (uint(brick.z) * brick_counts.y + uint(brick.y)) * brick_counts.x + uint(brick.x);
}

#define FOR_EACH(index, count) for (uint index = gl_GlobalInvocationID.x; index < count; index += GROUP * gl_NumWorkGroups.x)
