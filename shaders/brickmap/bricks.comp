// Rebuilds the queued bricks: a work group takes a brick at a time, and each thread one of its 4x4x4 blocks.
#if HAS_GAS || HAS_LIGHT
// Unrolled, it takes NVIDIA's driver five times as long to link, and that holds up a window.
#pragma optionNV(unroll none)
#endif
#include "brickmap/layout.glsl"
#include "include/kinds.glsl"
#include "include/volume.glsl"

layout(local_size_x = 4, local_size_y = 4, local_size_z = 4) in;
layout(rg8, binding = 2) uniform restrict writeonly image3D brick_density;
layout(rg32ui, binding = 3) uniform restrict writeonly uimage3D block_masks;
layout(r8, binding = 4) uniform restrict writeonly image3D block_density;
#if HAS_CLEAR
layout(rg32ui, binding = 5) uniform restrict writeonly uimage3D opaque_masks;
#endif

// To the nearest of a byte's levels. An image store may take either neighbour, and NVIDIA's leans to the lower.
vec4 rounded(vec4 shares) {
    return floor(255.0 * shares + 0.5) / 255.0;
}

#if HAS_GAS || HAS_LIGHT
#include "brickmap/media.glsl"
#endif

shared uint flags, opaque_cells;
shared uint layers[3];  // on each axis, a bit for each layer of the brick that holds a cell

// Half of a block: 4x4x2 cells from the texel `corner`, of which `inside` are in the world on each axis.
// Returns the masks of its cells, its opaque cells, its gas and its emitting cells.
uvec4 half_masks(ivec3 corner, ivec3 inside) {
    uvec4 words = uvec4(0u);
    for (int bit = 0; bit < 32; bit++) {
        ivec3 offset = ivec3(bit & 3, (bit >> 2) & 3, bit >> 4);
        uint type = all(lessThan(offset, inside)) ? texel_of(type_cells, corner + offset) : 0u;
#if HAS_CLEAR || HAS_GAS || HAS_LIGHT
        Nature nature = nature_of(type);
        words |= uvec4(type != 0u, nature.kind == KIND_OPAQUE, nature.kind == KIND_GAS, nature.emission > 0.0) << bit;
#else
        words.xy |= min(type, 1u) << bit;
#endif
    }
    return words;
}

uvec3 used_layers(uvec2 mask) {
    uint both = mask.x | mask.y;
    uvec4 x = uvec4(both) & uvec4(0x11111111u, 0x22222222u, 0x44444444u, 0x88888888u);
    uvec4 y = uvec4(both) & uvec4(0x000F000Fu, 0x00F000F0u, 0x0F000F00u, 0xF000F000u);
    uvec4 z = mask.xxyy & uvec4(0x0000FFFFu, 0xFFFF0000u, 0x0000FFFFu, 0xFFFF0000u);
    const vec4 BITS = vec4(1, 2, 4, 8);
    return uvec3(dot(vec4(bvec4(x)), BITS), dot(vec4(bvec4(y)), BITS), dot(vec4(bvec4(z)), BITS));
}

// Returns the mask of the block's cells that are gas or emit.
uvec2 build_block(ivec3 brick, ivec3 place) {
    const ivec3 HALF = ivec3(0, 0, 2);
    ivec3 block = ivec3(gl_LocalInvocationID), texel = 4 * place + block;
    ivec3 inside = world_size - BRICK * brick - 4 * block;
    uvec4 front = half_masks(4 * texel, inside), back = half_masks(4 * texel + HALF, inside - HALF);
    uvec2 surfaces = uvec2(front.x & ~front.z, back.x & ~back.z);
    int count = bitCount(front.y) + bitCount(back.y);
    imageStore(block_masks, texel, uvec4(surfaces, 0, 0));
    imageStore(block_density, texel, rounded(vec4(float(count) / 64.0)));
#if HAS_CLEAR
    imageStore(opaque_masks, texel, uvec4(front.y, back.y, 0, 0));
#endif
    uvec4 any_of = min(front | back, 1u);
    if (any_of.x == 0u) return uvec2(0u);
    if (surfaces != uvec2(0u)) atomicOr(flags, 1u << ((block.x >> 1) | (block.y & 2) | (block.z & 2) << 1));
    if (any_of.zw != uvec2(0u)) atomicOr(flags, any_of.z << GAS_BIT | any_of.w << LIGHT_BIT);
    atomicAdd(opaque_cells, uint(count));
    uvec3 mine = used_layers(uvec2(front.x, back.x)) << (4u * gl_LocalInvocationID);
    for (int axis = 0; axis < 3; axis++) atomicOr(layers[axis], mine[axis]);
    return uvec2(front.z | front.w, back.z | back.w);
}

void finish_brick(ivec3 brick, ivec3 place) {
    uvec3 used = uvec3(layers[0], layers[1], layers[2]);
    uvec3 ends = uvec3(findLSB(used)) << FIRST_SHIFTS | uvec3(findMSB(used)) << LAST_SHIFTS;
    extents[index_of(brick)] = ends.x | ends.y | ends.z;
    imageStore(brick_words, brick, used.x == 0u ? ivec4(0) : ivec4(4 * (place - brick), flags | 1u << USED_BIT));
    float density = float(opaque_cells) / float(BRICK * BRICK * BRICK);
    imageStore(brick_density, brick, rounded(vec4(density, has_flag(flags, GAS_BIT), 0, 0)));
    for (int axis = 0; axis < 3 && used.x != 0u; axis++) {
        if (brick[axis] < searched[axis]) atomicMin(searched[axis], brick[axis]);
        if (brick[axis] >= searched[4 + axis]) atomicMax(searched[4 + axis], brick[axis] + 1);
    }
}

void main() {
    uint thread = gl_LocalInvocationIndex;
    if (gl_WorkGroupID.x == 0u && thread < 24u) boxes[thread] = (thread & 4u) == 0u ? FAR : 0;
    for (uint item = gl_WorkGroupID.x; item < queued; item += gl_NumWorkGroups.x) {
        ivec3 brick = brick_at(queue[item]), place = place_of(type_table, type_paged, brick);
        if (thread == 0u) flags = opaque_cells = layers[0] = layers[1] = layers[2] = 0u;
        barrier();
        uvec2 media = build_block(brick, place);
        barrier();
#if HAS_GAS || HAS_LIGHT
        uint either = flags | flags_of(brick);  // what has gone must be wiped
        bool gas = has_flag(either, GAS_BIT), light = has_flag(either, LIGHT_BIT);
        if (gas || light) gather_block(brick, media, gas);
        barrier();
        gather_brick(brick, gas, light);
#endif
        if (thread == 0u) finish_brick(brick, place);
    }
}
