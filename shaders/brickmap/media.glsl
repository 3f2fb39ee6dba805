// For bricks.comp: averages a brick's gas, and merges its emitting cells into one light.
#include "include/hit.glsl"
#include "include/packed_light.glsl"

uniform sampler2D gas_table, light_table;  // by type and shade; see `Looks`
uniform vec2 gas_ranges;
#if HAS_LIGHT
layout(rgba32f, binding = 1) uniform restrict writeonly image3D brick_lights;
#endif
#if HAS_GAS
layout(rgba8, binding = 6) uniform restrict writeonly image3D gas_body;
layout(rgba8, binding = 7) uniform restrict writeonly image3D gas_glow;
#endif

// Sums over each block. A moment is the sum of the cells' places times their weights, and of the weights.
shared vec4 block_body[64], block_glow[64], block_light[64], block_moment[64];

void store_gas(ivec3 texel, vec4 body, vec4 glow) {
#if HAS_GAS
    vec2 scale = 1.0 / (gas_ranges * float(GAS_STRIDE * GAS_STRIDE * GAS_STRIDE));
    imageStore(gas_body, texel, rounded(scale.x * body));
    imageStore(gas_glow, texel, rounded(scale.y * glow));
#endif
}

ivec3 octant_corner(int index) {
    return ivec3(index, index >> 1, index >> 2) & 1;
}

// A cube's mean outline is a quarter of the faces that show. Faces on the brick's sides count as showing.
float shown_area(ivec3 brick, ivec3 within) {
    float faces = 0.0;
    for (int face = 0; face < 6; face++) {
        ivec3 beside = within + face_normal(face), cell = BRICK * brick + beside;
        bool known = in_box(beside, ivec3(0), ivec3(BRICK)) && all(lessThan(cell, world_size));
        faces += float(!known || nature_of(fetch_type(cell)).kind != KIND_OPAQUE);
    }
    return 0.25 * faces;
}

// `media` is the mask of the cells to read.
void gather_block(ivec3 brick, uvec2 media, bool gas) {
    uint thread = gl_LocalInvocationIndex;
    ivec3 corner = 4 * ivec3(gl_LocalInvocationID);
    vec4 all_body = vec4(0.0), all_glow = vec4(0.0), light = vec4(0.0), moment = vec4(0.0);
    for (int octant = 0; octant < 8; octant++) {
        vec4 body = vec4(0.0), glow = vec4(0.0);
        uint bits = (octant < 4 ? media.x : media.y) & 0x330033u << ((octant & 1) * 2 + (octant & 2) * 4);
        for (; bits != 0u; bits &= bits - 1u) {
            int bit = findLSB(bits);
            ivec3 within = corner + ivec3(bit & 3, (bit >> 2) & 3, (bit >> 4) + (octant >> 2) * 2);
            ivec3 cell = BRICK * brick + within;
            ivec2 entry = ivec2(fetch_type(cell), has_shade ? fetch_shade(cell) : 0u);
            vec4 stopped = texelFetch(gas_table, entry, 0), given = texelFetch(light_table, entry, 0);
            float kept = smoothstep(0.0, GAS_FADE * float(world_size.y), float(world_size.y - cell.y) - 0.5);
            body += kept * stopped;
            if (stopped.a > 0.0) glow += kept * given;
            if (nature_of(uint(entry.x)).kind == KIND_OPAQUE) given *= shown_area(brick, within);
            light += given;
            moment += weight_of(given) * vec4((vec3(within) + 0.5) / float(BRICK), 1.0);
        }
        if (GAS_STRIDE == 2 && gas) store_gas(8 * brick + corner / 2 + octant_corner(octant), body, glow);
        all_body += body;
        all_glow += glow;
    }
    block_body[thread] = all_body;
    block_glow[thread] = all_glow;
    block_light[thread] = light;
    block_moment[thread] = moment;
}

void gather_brick(ivec3 brick, bool gas, bool light) {
    int thread = int(gl_LocalInvocationIndex);
#if GAS_STRIDE > 2
    const int BLOCKS = GAS_STRIDE / 4;  // to a texel's side
    ivec3 block = ivec3(gl_LocalInvocationID);
    if (gas && block % BLOCKS == ivec3(0)) {
        vec4 body = vec4(0.0), glow = vec4(0.0);
        for (int i = 0; i < BLOCKS * BLOCKS * BLOCKS; i++) {
            int other = thread + i % BLOCKS + i / BLOCKS % BLOCKS * 4 + i / (BLOCKS * BLOCKS) * 16;
            body += block_body[other];
            glow += block_glow[other];
        }
        store_gas((4 * brick + block) / BLOCKS, body, glow);
    }
#endif
#if HAS_LIGHT
    if (light && thread == 0) {
        vec4 sum = vec4(0.0), moment = vec4(0.0);
        for (int i = 0; i < 64; i++) {
            sum += block_light[i];
            moment += block_moment[i];
        }
        float shown = sum.a < 0.1 ? 1.0 : (1.0 - exp(-sum.a / LIGHT_AREA)) * LIGHT_AREA / sum.a;
        imageStore(brick_lights, brick, packed_light(shown * sum.rgb, moment));
    }
#endif
}
