// The sun, the sky and the ground. Colours are linear.
#include "include/hit.glsl"
#include "include/noise.glsl"
#include "include/volume.glsl"

uniform vec3 sun;

// 1 with the sun high, falling to 0 as it sets.
float daylight() {
    return smoothstep(-0.05, 0.55, sun.y);
}

vec3 sunlight() {
    return mix(vec3(1.9, 0.95, 0.42), vec3(1.42, 1.26, 1.0), daylight()) * smoothstep(-0.03, 0.06, sun.y);
}

vec3 horizon_colour() {
    return mix(vec3(0.92, 0.62, 0.45), vec3(0.84, 0.90, 0.95), daylight());
}

// The light that an open surface gets from the sky above and the ground below.
vec3 ambient_light(vec3 normal) {
    vec3 above = mix(vec3(0.30, 0.31, 0.46), vec3(0.44, 0.53, 0.68), daylight());
    vec3 below = mix(vec3(0.20, 0.15, 0.12), vec3(0.36, 0.35, 0.25), daylight());
    // The sky is brighter towards the sun, which tells shaded faces apart.
    return mix(below, above, 0.5 + 0.5 * normal.y) * (1.0 + 0.22 * dot(normal.xz, sun.xz));
}

vec3 sky_colour(vec3 direction) {
    vec3 zenith = mix(vec3(0.13, 0.19, 0.42), vec3(0.17, 0.38, 0.82), daylight());
    float thick = 1.0 / (1.0 + 3.5 * max(direction.y, 0.0));
    vec3 colour = mix(zenith, horizon_colour(), thick * thick);
    float off_sun = 1.0 - dot(direction, sun);
    float halo = 0.004 / (off_sun + 0.012) + 4.0 * (1.0 - smoothstep(0.0002, 0.0004, off_sun));
    return colour + sunlight() * halo * smoothstep(-0.02, 0.02, direction.y);
}

// `blur` is the width of a pixel there, in cells: detail finer than that would shimmer.
vec3 ground_colour(vec2 point, float blur) {
    float span = float(max(world_size.x, world_size.z));
    vec2 past = max(-point, point - vec2(world_size.xz));
    float in_plot = 1.0 - smoothstep(-blur, blur, max(past.x, past.y));
    float patches = (value_noise(point * (4.0 / span)) - 0.5) / (1.0 + 8.0 * blur / span);
    vec3 meadow = mix(vec3(0.285, 0.335, 0.175), vec3(0.36, 0.365, 0.20), 0.5 + patches);
    float grain = (random3(ivec3(floor(point), 7)).x - 0.5) * (1.0 - smoothstep(0.4, 1.6, blur));
    return meadow * (1.0 + 0.09 * grain + 0.07 * in_plot);
}

// Distance fades to the colour of the horizon, over a reach that grows with the world and the eye's height.
vec3 hazed(vec3 colour, float distance, float height, vec3 direction) {
    float reach = 6.0 * greatest(vec3(world_size)) + 12.0 * max(height, 0.0) + 100.0;
    float depth = distance / reach;
    vec3 haze = horizon_colour() + sunlight() * 0.002 / (1.012 - dot(direction, sun));
    return mix(haze, colour, 1.0 / (1.0 + depth * (0.25 + 2.0 * depth)));
}
