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

// A point sees the 27 nodes round it at each level, so a light has faded out by a node's width.
Firelight firelight_at(vec3 point, vec3 normal, float translucency) {
    vec3 light = vec3(0.0), directions = vec3(0.0);
    vec4 offsets = vec4(0.0);
    float outside = greatest(max(vec3(light_low.xyz) - point, point - vec3(light_high.xyz)));
    ivec3 bricks = textureSize(brick_lights, 0);
    bool any_near = false;
    for (int i = 0; i < 54 && outside < REGION && (i < 27 || any_near); i++) {
        bool near = i >= 27;
        float width = near ? float(BRICK) : REGION;
        ivec3 node = ivec3(floor(point / width)) + ivec3(i, i / 3, i / 9) % 3 - 1;
        vec4 merged = vec4(0.0);
        if (near && in_box(node, ivec3(0), bricks)) merged = texelFetch(brick_lights, node, 0);
        if (!near && in_box(node, ivec3(0), (bricks + 3) >> 2)) merged = texelFetch(region_lights, node, 0);
        float power = weight_of(merged);
        if (power > 0.0) {
            any_near = any_near || greatest(abs(point - width * (vec3(node) + 0.5))) < 0.5 * REGION + float(BRICK);
            vec3 offset = width * (vec3(node) + middle_of(merged)) - point;
            // A strong light is a large one, which falls off more gently and reaches further round a corner.
            float squared = dot(offset, offset), away = sqrt(squared) + 1e-3;
            float spread = min(0.5 + 0.04 * power, 0.2 * width * width), share = smoothstep(0.4, 1.0, away / float(BRICK));
            share = near ? 1.0 - share : max(share, min(spread / 400.0, 0.5)) * (1.0 - smoothstep(0.5, 1.0, away / REGION));
            float cosine = dot(normal, offset) / away, wrap = 0.7 * spread / (spread + squared);
            cosine = max(max(cosine + wrap, 0.0) / (1.0 + wrap), -translucency * cosine);
            float arriving = is_kept(ivec3(point + offset)) ? share * cosine * 0.35 / (squared + spread) : 0.0;
            light += arriving * merged.rgb;
            offsets += pow(arriving * power, 3.0) * vec4(offset, 1.0);
            directions += arriving * power * offset * away / (squared + spread);
        }
    }
    float total = max(weight_of(vec4(light, 0.0)), 1e-9);
    vec3 offset = offsets.xyz / max(offsets.w, 1e-30) + vec3(0.0, 1e-4, 0.0);
    return Firelight(light, offset, dot(directions, normalize(offset)) / total);
}

// A rough figure for gas, which has many samples and no normal.
vec3 firelight_in_gas(vec3 point) {
    vec3 near = textureLod(brick_lights, point / vec3(BRICK * textureSize(brick_lights, 0)), 0.0).rgb;
    vec3 far = textureLod(region_lights, point / (REGION * vec3(textureSize(region_lights, 0))), 0.0).rgb;
    return near / 900.0 + far / 30000.0;
}
