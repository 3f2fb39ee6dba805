// Rebuilds the queued bricks: a work group takes a brick at a time, and each thread one of its 4x4x4 blocks.
#include "brickmap/layout.glsl"
#include "include/volume.glsl"

layout(local_size_x = 4, local_size_y = 4, local_size_z = 4) in;
layout(rg32ui, binding = 0) uniform restrict writeonly uimage3D block_masks;
layout(rg32ui, binding = 1) uniform restrict writeonly uimage3D brick_masks;
layout(r8, binding = 2) uniform restrict writeonly image3D block_density;
layout(r8, binding = 3) uniform restrict writeonly image3D brick_density;

shared uint brick_mask[2];
shared uint solid_cells;
shared uint layers[3];  // on each axis, a bit for each layer of the brick that holds a solid cell

// Half of a block's mask: 4x4x2 cells from `corner`.
uint half_mask(ivec3 corner) {
    uint word = 0u;
    for (int bit = 0; bit < 32; bit++) {
        ivec3 cell = corner + ivec3(bit & 3, (bit >> 2) & 3, bit >> 4);
        if (all(lessThan(cell, world_size))) word |= min(fetch_cell(type_volume, cell), 1u) << bit;
    }
    return word;
}

uvec3 solid_layers(uvec2 mask) {
    uint both = mask.x | mask.y;
    uvec4 x = uvec4(both) & uvec4(0x11111111u, 0x22222222u, 0x44444444u, 0x88888888u);
    uvec4 y = uvec4(both) & uvec4(0x000F000Fu, 0x00F000F0u, 0x0F000F00u, 0xF000F000u);
    uvec4 z = mask.xxyy & uvec4(0x0000FFFFu, 0xFFFF0000u, 0x0000FFFFu, 0xFFFF0000u);
    const vec4 BITS = vec4(1, 2, 4, 8);
    return uvec3(dot(vec4(bvec4(x)), BITS), dot(vec4(bvec4(y)), BITS), dot(vec4(bvec4(z)), BITS));
}

void build_block(ivec3 block) {
    uvec2 mask = uvec2(half_mask(4 * block), half_mask(4 * block + ivec3(0, 0, 2)));
    int count = bitCount(mask.x) + bitCount(mask.y);
    imageStore(block_masks, block, uvec4(mask, 0, 0));
    imageStore(block_density, block, vec4(float(count) / 64.0));
    if (count == 0) return;
    atomicOr(brick_mask[gl_LocalInvocationIndex >> 5], 1u << (gl_LocalInvocationIndex & 31u));
    atomicAdd(solid_cells, uint(count));
    uvec3 mine = solid_layers(mask) << (4u * gl_LocalInvocationID);
    for (int axis = 0; axis < 3; axis++) atomicOr(layers[axis], mine[axis]);
}

void finish_brick(uint index, ivec3 brick) {
    imageStore(brick_masks, brick, uvec4(brick_mask[0], brick_mask[1], 0, 0));
    imageStore(brick_density, brick, vec4(float(solid_cells) / float(BRICK * BRICK * BRICK)));
    uvec3 solid = uvec3(layers[0], layers[1], layers[2]);
    uvec3 ends = uvec3(findLSB(solid)) << FIRST_SHIFTS | uvec3(findMSB(solid)) << LAST_SHIFTS;
    extents[index] = solid_cells == 0u ? EMPTY_BRICK : ends.x | ends.y | ends.z;
}

void main() {
    bool leader = gl_LocalInvocationIndex == 0u;
    if (leader && gl_WorkGroupID.x == 0u) {
        for (int i = 0; i < 8; i++) bounds[i] = i < 4 ? FAR : 0;
    }
    for (uint place = gl_WorkGroupID.x; place < queued; place += gl_NumWorkGroups.x) {
        uint index = queue[place];
        ivec3 brick = brick_at(index);
        if (leader) brick_mask[0] = brick_mask[1] = solid_cells = layers[0] = layers[1] = layers[2] = 0u;
        barrier();
        build_block(4 * brick + ivec3(gl_LocalInvocationID));
        barrier();
        if (leader) finish_brick(index, brick);
    }
}
