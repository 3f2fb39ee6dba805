// Turns the mean linear light into the picture's colours.
#include "include/colour.glsl"
#include "include/hit.glsl"
#include "include/noise.glsl"
#include "post/mean.glsl"

uniform sampler2D bloom;
uniform float bloom_gain, exposure, night;

// At night, what is dim loses its colour and turns blue, as it does to the eye.
vec3 by_night(vec3 light) {
    float level = luminance(light);
    return mix(light, level * vec3(0.65, 1.2, 2.3), 0.5 * night * (1.0 - smoothstep(0.02, 0.1, greatest(light))));
}

vec3 rolled_off(vec3 light) {
    const float KNEE = 0.6;
    vec3 over = max(light - KNEE, 0.0);
    return min(light, KNEE) + over * inversesqrt(1.0 + over * over / ((1.0 - KNEE) * (1.0 - KNEE)));
}

// Deepens the shadows a little. Each channel rolls off on its own, so that a flame goes through yellow to white,
// but a part of the hue is kept, so that a blaze keeps its shape.
vec3 tone_mapped(vec3 light) {
    light *= 0.86 + 0.18 * smoothstep(0.0, 0.3, luminance(light));
    float peak = max(greatest(light), 1e-6);
    vec3 kept = light * rolled_off(vec3(peak)).x / peak;
    return mix(rolled_off(light + 0.02 * max(peak - 2.0, 0.0)), kept, 0.38 / (1.0 + peak * peak / 150.0));
}

vec4 shade_pixel(ivec2 pixel, out float depth) {
    depth = 0.0;
    vec4 mean = mean_at(pixel);
    vec3 light = exposure * mean.rgb;
    vec2 place = (vec2(pixel) + 0.5) / vec2(textureSize(latest, 0));
    if (bloom_gain > 0.0) light += bloom_gain * mean.a * textureLod(bloom, place, 0.0).rgb;
    // Less than one level of noise keeps the sky from banding.
    float dither = (random3(ivec3(pixel, 0)).x - 0.5) / 255.0;
    return vec4(encoded(tone_mapped(by_night(light / max(mean.a, 1e-4)))) + dither, 1.0) * mean.a;
}
