// The light of emitting cells, from the brickmap's merged lights: bricks' close by, and regions' further off.
#include "include/brickmap.glsl"
#include "include/hit.glsl"
#include "include/packed_light.glsl"

uniform sampler3D brick_lights, region_lights;

const float REGION = 4.0 * float(BRICK);

struct Firelight {
    vec3 light;
    vec3 offset;      // to the strongest lights
    float agreement;  // 1 if all of it comes from a point that way
};

// Sums over the lights that reach a point.
struct Gathered {
    vec3 light, directions;
    vec4 offsets;
};

// A light has faded out by the width of its node, so a point need look only at the 27 nodes round it.
void gather(inout Gathered sums, sampler3D nodes, float width, vec3 point, vec3 normal, float translucency) {
    vec3 low = max(point - width, vec3(light_low.xyz)), high = min(point + width, vec3(light_high.xyz) - 1.0);
    ivec3 first = ivec3(floor(low / width)), last = ivec3(floor(high / width)), node = first;
    for (bool going = all(lessThanEqual(low, high)); going; going = node.z <= last.z) {
        vec4 merged = texelFetch(nodes, node, 0);
        vec3 offset = width * (vec3(node) + middle_of(merged)) - point;
        float power = weight_of(merged), squared = dot(offset, offset);
        if (++node.x > last.x) node.xy = ivec2(first.x, node.y + 1);
        if (node.y > last.y) node.yz = ivec2(first.y, node.z + 1);
        if (power == 0.0 || squared >= width * width) continue;

        // A strong light is a large one, which falls off more gently and reaches further round a corner.
        float away = sqrt(squared) + 1e-3, spread = min(0.5 + 0.04 * power, 0.2 * width * width);
        float share = smoothstep(0.4, 1.0, away / float(BRICK));
        if (width == REGION) share = max(share, min(spread / 400.0, 0.5)) * (1.0 - smoothstep(0.5, 1.0, away / REGION));
        else share = 1.0 - share;
        float cosine = dot(normal, offset) / away, wrap = 0.7 * spread / (spread + squared);
        cosine = max(max(cosine + wrap, 0.0) / (1.0 + wrap), -translucency * cosine);
        float arriving = is_kept(ivec3(point + offset)) ? share * cosine * 0.35 / (squared + spread) : 0.0;
        float strength = arriving * power;
        sums.light += arriving * merged.rgb;
        sums.offsets += strength * strength * strength * vec4(offset, 1.0);
        sums.directions += strength * offset * away / (squared + spread);
    }
}

Firelight firelight_at(vec3 point, vec3 normal, float translucency) {
    Gathered sums = Gathered(vec3(0.0), vec3(0.0), vec4(0.0));
    gather(sums, region_lights, REGION, point, normal, translucency);
    gather(sums, brick_lights, float(BRICK), point, normal, translucency);
    float total = max(weight_of(vec4(sums.light, 0.0)), 1e-9);
    vec3 offset = sums.offsets.xyz / max(sums.offsets.w, 1e-30) + vec3(0.0, 1e-4, 0.0);
    return Firelight(sums.light, offset, dot(sums.directions, normalize(offset)) / total);
}

// A rough figure for gas, which has many samples and no normal.
vec3 firelight_in_gas(vec3 point) {
    vec3 near = textureLod(brick_lights, point / vec3(BRICK * textureSize(brick_lights, 0)), 0.0).rgb;
    vec3 far = textureLod(region_lights, point / (REGION * vec3(textureSize(region_lights, 0))), 0.0).rgb;
    return near / 900.0 + far / 30000.0;
}
