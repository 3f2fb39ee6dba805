// A texel of the image of slices that lit_gas.glsl describes.
#include "light/lit_gas.glsl"

uniform ivec2 tile_size;

vec4 shade_pixel(ivec2 texel, out float depth) {
    depth = 0.0;
    vec3 colour = vec3(0.0), weight = vec3(1.0);
    if (has_gas()) {
        ivec2 tile = texel / tile_size;
        vec2 screen = 2.0 * (vec2(texel - tile * tile_size) + 0.5) / vec2(tile_size) - 1.0, slices = slicing();
        float from = slices.x + float(tile.x + TILES.x * tile.y) * slices.y;
        pass_gas(ray_origin(screen), ray_through(screen), from, from + slices.y, 32.0, colour, weight);
    }
    return vec4(colour, weight.x);
}
