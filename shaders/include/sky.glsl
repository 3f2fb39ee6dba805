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
    return mix(vec3(2.3, 1.15, 0.48), vec3(1.52, 1.29, 0.94), daylight()) * smoothstep(-0.03, 0.06, sun.y);
}

vec3 horizon_colour() {
    return mix(vec3(0.92, 0.62, 0.45), vec3(0.70, 0.81, 0.90), daylight());
}

// The light that an open surface gets from the sky above and the ground below.
vec3 ambient_light(vec3 normal) {
    vec3 above = mix(vec3(0.46, 0.45, 0.62), vec3(0.48, 0.58, 0.76), daylight());
    vec3 below = mix(vec3(0.40, 0.29, 0.21), vec3(0.58, 0.54, 0.37), daylight());
    // The sky is brighter towards the sun, which tells shaded faces apart.
    return mix(below, above, 0.5 + 0.5 * normal.y) * (1.0 + 0.22 * dot(normal.xz, sun.xz));
}

// Sunlight that the air scatters.
vec3 halo(vec3 direction) {
    return sunlight() * 0.004 / (1.012 - dot(direction, sun));
}

vec3 sky_colour(vec3 direction) {
    vec3 zenith = mix(vec3(0.13, 0.19, 0.42), vec3(0.11, 0.30, 0.76), daylight());
    float thick = 1.0 / (1.0 + 4.5 * max(direction.y, 0.0));
    vec3 colour = mix(zenith, horizon_colour(), thick * thick);
    // Thin cloud, on a dome that flattens towards the horizon.
    vec2 overhead = direction.xz * 2.2 / (max(direction.y, 0.0) + 0.16);
    float cloud = 0.62 * value_noise(overhead) + 0.26 * value_noise(2.7 * overhead)
                + 0.12 * value_noise(7.1 * overhead);
    cloud = smoothstep(0.5, 0.85, cloud) * smoothstep(0.0, 0.12, direction.y);
    colour = mix(colour, 0.45 * (horizon_colour() + sunlight()), 0.6 * cloud);
    float disc = smoothstep(0.9996, 0.9998, dot(direction, sun)) * step(0.0, direction.y);
    return colour + halo(direction) + 4.0 * disc * sunlight();
}

// `blur` is the width of a pixel there, in cells: detail finer than that would shimmer.
vec3 ground_colour(vec2 point, float blur) {
    float span = float(max(world_size.x, world_size.z));
    vec2 past = max(-point, point - vec2(world_size.xz));
    float in_plot = 1.0 - smoothstep(-blur, blur, max(past.x, past.y));
    float patches = (value_noise(point * (4.0 / span)) - 0.5) / (1.0 + 8.0 * blur / span);
    vec3 meadow = mix(vec3(0.20, 0.29, 0.10), vec3(0.30, 0.335, 0.125), 0.5 + patches);
    float grain = (random3(ivec3(floor(point), 7)).x - 0.5) * (1.0 - smoothstep(0.4, 1.6, blur));
    return meadow * (1.0 + 0.09 * grain + 0.08 * in_plot);
}

// Distance fades into the horizon. The air is clear as far as the world's middle, however far off that is.
vec3 hazed(vec3 colour, float distance, vec3 origin, vec3 direction) {
    float clear = length(origin - 0.5 * vec3(world_size));
    float reach = 4.0 * greatest(vec3(world_size)) + 3.0 * clear + 100.0;
    float depth = max(distance - clear, 0.0) / reach;
    return mix(horizon_colour() + halo(direction), colour, 1.0 / (1.0 + depth * (0.2 + depth)));
}
