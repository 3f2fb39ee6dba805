// Merges the lights of each region's bricks, a thread a region.
#include "brickmap/layout.glsl"
#include "include/packed_light.glsl"

layout(local_size_x = GROUP) in;
layout(rgba32f, binding = 1) uniform restrict readonly image3D brick_lights;
layout(rgba32f, binding = 2) uniform restrict writeonly image3D region_lights;

void main() {
    ivec3 first = ivec3(searched[0], searched[1], searched[2]) >> 2;
    uvec3 counts = uvec3(max(((ivec3(searched[4], searched[5], searched[6]) + 3) >> 2) - first, 0));
    FOR_EACH(index, counts.x * counts.y * counts.z) {
        ivec3 region = first + place_in(counts, index);
        vec4 sum = vec4(0.0), moment = vec4(0.0);
        for (int i = 0; i < 64; i++) {
            ivec3 within = ivec3(i, i >> 2, i >> 4) & 3;
            vec4 light = imageLoad(brick_lights, 4 * region + within);  // zero past the edge
            sum += light;
            moment += weight_of(light) * vec4(0.25 * (vec3(within) + middle_of(light)), 1.0);
        }
        imageStore(region_lights, region, packed_light(sum.rgb, moment));
    }
}
