// The palette: each type's `Look`, for every renderer.
#include "include/colour.glsl"
#include "include/kinds.glsl"
#include "include/noise.glsl"
#include "include/volume.glsl"

// A cell's sRGB colour, and in alpha its glow. `shade` is from 0 to 1, as is the share of its `detail` to keep.
vec4 look_of(uint type, float shade, ivec3 cell, float detail) {
    vec3 colour = mix(look_row(type, 0).rgb, look_row(type, 1).rgb, shade);
    vec3 finish = look_row(type, 2).rgb;
    int pattern = int(finish.x);

    vec3 chance = 2.0 * random3(cell) - 1.0;
    // Grain drifts a little in hue too, between warm and cool.
    vec3 variation = detail * (chance.x + chance.y * vec3(0.35, 0.0, -0.35));
    if (pattern == TEXTURE_PLAIN) variation = vec3(0.0);
    if (pattern == TEXTURE_NOISE) variation = 0.25 * variation + 0.85 * fractal_noise(vec3(cell) / 9.0);
    if (pattern == TEXTURE_CELLS) variation = 0.2 * variation + 0.9 * voronoi(vec3(cell) / 8.0, world_size.z == 1);
    return vec4(clamp(colour * (1.0 + finish.y * variation), 0.0, 1.0), finish.z);
}
