// The palette: each type's `Look`, for every renderer.
#include "include/noise.glsl"
#include "include/volume.glsl"

// A column for each type. The rows are its colour; its shaded colour; and its texture, roughness and glow.
uniform sampler2D looks;

// A cell's sRGB colour, and in alpha its glow. `shade` is from 0 to 1.
vec4 look_of(uint type, float shade, ivec3 cell) {
    vec3 colour = mix(texelFetch(looks, ivec2(type, 0), 0).rgb, texelFetch(looks, ivec2(type, 1), 0).rgb, shade);
    vec3 finish = texelFetch(looks, ivec2(type, 2), 0).rgb;
    int pattern = int(finish.x);

    vec3 chance = 2.0 * random3(cell) - 1.0;
    // Grain drifts a little in hue too, between warm and cool.
    vec3 variation = chance.x + chance.y * vec3(0.35, 0.0, -0.35);
    if (pattern == TEXTURE_PLAIN) variation = vec3(0.0);
    if (pattern == TEXTURE_NOISE) variation = 0.25 * variation + 0.85 * fractal_noise(vec3(cell) / 9.0);
    if (pattern == TEXTURE_CELLS) variation = 0.2 * variation + 0.9 * voronoi(vec3(cell) / 8.0, world_size.z == 1);
    return vec4(clamp(colour * (1.0 + finish.y * variation), 0.0, 1.0), finish.z);
}
