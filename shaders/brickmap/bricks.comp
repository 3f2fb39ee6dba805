// Rebuilds the queued bricks: a work group takes a brick at a time, and each thread one of its 4x4x4 blocks.
#include "brickmap/layout.glsl"

layout(local_size_x = 4, local_size_y = 4, local_size_z = 4) in;

shared uint octants;
shared uint solid_cells;
shared uint layers[3];  // on each axis, a bit for each layer of the brick that holds a solid cell

// Half of a block's mask: 4x4x2 cells from the texel `corner`, of which `inside` are in the world on each axis.
uint half_mask(ivec3 corner, ivec3 inside) {
    uint word = 0u;
    for (int bit = 0; bit < 32; bit++) {
        ivec3 offset = ivec3(bit & 3, (bit >> 2) & 3, bit >> 4);
        if (all(lessThan(offset, inside))) word |= min(texel_of(type_cells, corner + offset), 1u) << bit;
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

void build_block(ivec3 brick, ivec3 place) {
    const ivec3 HALF = ivec3(0, 0, 2);
    ivec3 block = ivec3(gl_LocalInvocationID), texel = 4 * place + block;
    ivec3 inside = world_size - BRICK * brick - 4 * block;
    uvec2 mask = uvec2(half_mask(4 * texel, inside), half_mask(4 * texel + HALF, inside - HALF));
    int count = bitCount(mask.x) + bitCount(mask.y);
    imageStore(block_masks, texel, uvec4(mask, 0, 0));
    imageStore(block_density, texel, vec4(float(count) / 64.0));
    if (count == 0) return;
    atomicOr(octants, 1u << ((block.x >> 1) | (block.y & 2) | (block.z & 2) << 1));
    atomicAdd(solid_cells, uint(count));
    uvec3 mine = solid_layers(mask) << (4u * gl_LocalInvocationID);
    for (int axis = 0; axis < 3; axis++) atomicOr(layers[axis], mine[axis]);
}

void finish_brick(ivec3 brick, ivec3 place) {
    uvec3 used = uvec3(layers[0], layers[1], layers[2]);
    uvec3 ends = uvec3(findLSB(used)) << FIRST_SHIFTS | uvec3(findMSB(used)) << LAST_SHIFTS;
    uvec2 words = uvec2(place.x | place.y << PLACE_BITS | place.z << 2 * PLACE_BITS, octants | ends.x | ends.y | ends.z);
    imageStore(brick_words, brick, used.x == 0u ? uvec4(0u) : uvec4(words, 0, 0));
    imageStore(brick_density, brick, vec4(float(solid_cells) / float(BRICK * BRICK * BRICK)));
    for (int axis = 0; axis < 3 && used.x != 0u; axis++) {
        if (brick[axis] < searched[axis]) atomicMin(searched[axis], brick[axis]);
        if (brick[axis] >= searched[4 + axis]) atomicMax(searched[4 + axis], brick[axis] + 1);
    }
}

void main() {
    bool leader = gl_LocalInvocationIndex == 0u;
    if (leader && gl_WorkGroupID.x == 0u) {
        for (int i = 0; i < 8; i++) solid[i] = i < 4 ? FAR : 0;
    }
    for (uint turn = gl_WorkGroupID.x; turn < queued; turn += gl_NumWorkGroups.x) {
        ivec3 brick = brick_at(queue[turn]), place = place_of(type_table, type_paged, brick);
        if (leader) octants = solid_cells = layers[0] = layers[1] = layers[2] = 0u;
        barrier();
        build_block(brick, place);
        barrier();
        if (leader) finish_brick(brick, place);
    }
}
