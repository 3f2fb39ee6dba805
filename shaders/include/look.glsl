// The palette: each type's `Look`, for every renderer.
#include "include/colour.glsl"
#include "include/kinds.glsl"
#include "include/noise.glsl"
#include "include/volume.glsl"

// A cell's sRGB colour, and in alpha its glow. `shade` is from 0 to 1, as is the share of its `detail` to keep.
vec4 look_of(uint type, float shade, ivec3 cell, float detail) {
    Finish finish = finish_of(type);
    vec3 luck = 2.0 * random3(cell) - 1.0;
    // Grain drifts a little in hue too, between warm and cool.
    vec3 variation = detail * (luck.x + luck.y * vec3(0.35, 0.0, -0.35));
    if (finish.pattern == TEXTURE_PLAIN) variation = vec3(0.0);
    if (finish.pattern == TEXTURE_NOISE) variation = 0.25 * variation + 0.85 * fractal_noise(vec3(cell) / 9.0);
    if (finish.pattern == TEXTURE_CELLS) variation = 0.2 * variation + 0.9 * voronoi(vec3(cell) / 8.0, world_size.z == 1);
    return vec4(clamp(colour_of(type, shade) * (1.0 + finish.roughness * variation), 0.0, 1.0), finish.glow);
}
