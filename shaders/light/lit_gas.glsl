// Gas in real time. The view is cut into slices by distance, and each is lit on its own at a low resolution,
// as a tile of one image. A pixel takes the slices that lie before its surface, and walks only the rest.
#include "include/camera.glsl"
#include "include/gas.glsl"
#include "include/sky.glsl"
#if HAS_LIGHT
#include "light/firelight.glsl"
#endif

uniform int sample_index;

// Where the samples of gas lie in their steps.
float gas_offset() {
    return fract(0.5 + GOLDEN * float(sample_index));
}

#if HAS_GAS

uniform sampler2D gas_slices;  // the light of each, and in alpha the share that gets through it

const ivec2 TILES = ivec2(SLICES_ACROSS, SLICES_DOWN);

// The distance at which the first slice starts, and the thickness of each.
vec2 slicing() {
    vec3 margin = vec3(gas_stride + 1), low = vec3(gas_low.xyz) - margin - eye, high = vec3(gas_high.xyz) + margin - eye;
    vec2 span = vec2(length(max(max(low, -high), 0.0)), length(max(abs(low), abs(high))));
    if (orthographic) span = max(dot(0.5 * (low + high), lens[2]) + vec2(-0.5, 0.5) * distance(low, high), 0.0);
    return vec2(span.x, max((span.y - span.x) / float(TILES.x * TILES.y), 1e-3));
}

vec3 light_in_gas(vec3 point, vec3 direction) {
    // Two samples towards the sun give a plume its lit side.
    vec3 texel = 1.0 / vec3(gas_stride * textureSize(gas_body, 0));
    float near = gas_at((point + 4.0 * sun_middle) * texel).a, far = gas_at((point + 13.0 * sun_middle) * texel).a;
    vec3 sunlit = sunlight * (0.45 + 0.12 / (1.2 - dot(direction, sun_middle)));
    vec3 light = ambient_light(vec3(0.0)) / (1.0 + 3.0 * near) + sunlit * exp(-7.0 * near - 14.0 * far);
#if HAS_LIGHT
    light += firelight_in_gas(point);
#endif
    return light;
}

// Adds the light of the gas between two distances along a ray, in `most` steps, and dims `weight` by it.
void pass_gas(vec3 origin, vec3 direction, float from, float to, float most, inout vec3 colour, inout vec3 weight) {
    GasWalk walk = start_gas_walk(origin, direction, from, to, most, gas_offset());
    vec3 point, light;
    for (float lit_until = -1.0; next_gas(walk, point);) {
        if (walk.distance > lit_until) {  // it changes slowly
            light = light_in_gas(point, direction);
            lit_until = walk.distance + 4.5 * walk.step;
        }
        vec3 place = gas_place(point);
        vec4 gas = gas_at(smoke_place(place, walk));
        float through = exp(-gas.a * step_length(walk));
        vec3 scattered = gas.rgb * light * (1.0 - through) / max(gas.a, 1e-9);
        colour += weight * (scattered + gas_light_at(place, true) * step_length(walk) * sqrt(through));
        weight *= through;
    }
}

// The same for the whole slices before `reach`. Returns the distance at which they end.
float pass_gas_slices(vec2 screen, float reach, inout vec3 colour, inout vec3 weight) {
    vec2 slices = slicing(), tile = vec2(textureSize(gas_slices, 0) / TILES);
    vec2 within = clamp(0.5 + 0.5 * screen, 0.5 / tile, 1.0 - 0.5 / tile);
    int count = has_gas() ? int(clamp((reach - slices.x) / slices.y, 0.0, float(TILES.x * TILES.y))) : 0;
    for (int i = 0; i < count; i++) {
        vec4 slice = textureLod(gas_slices, (vec2(i % TILES.x, i / TILES.x) + within) / vec2(TILES), 0.0);
        colour += weight * slice.rgb;
        weight *= slice.a;
    }
    return slices.x + float(count) * slices.y;
}

#else

void pass_gas(vec3 origin, vec3 direction, float from, float to, float most, inout vec3 colour, inout vec3 weight) {}

float pass_gas_slices(vec2 screen, float reach, inout vec3 colour, inout vec3 weight) {
    return 0.0;
}

#endif
