// Scales the image of the cells to the picture. A pixel is the exact mean of what it covers.
#include "include/camera.glsl"
#include "include/volume.glsl"

uniform sampler2D image;
uniform ivec2 corner;  // the image's first texel
uniform int stride;    // cells to a texel
uniform bool transparent;

const vec3 BACKDROP = vec3(0.055, 0.06, 0.075);
const vec3 BORDER = vec3(0.23, 0.245, 0.29);

// The mean over a square no wider than a texel, by one bilinear fetch.
vec4 mean_over(vec2 middle, float width) {
    vec2 seam = floor(middle + 0.5);
    vec2 place = seam + clamp((middle - seam) / width, -0.5, 0.5);
    return textureLod(image, place / vec2(textureSize(image, 0)), 0.0);
}

vec4 shade_pixel(ivec2 pixel, out float depth) {
    depth = 0.0;
    vec2 point = map_point(pixel);
    vec2 middle = point / float(stride) - vec2(corner);
    float width = map_step.x / float(stride);
#if SHRUNK
    vec4 colour = vec4(0.0);
    for (int i = 0; i < 4; i++) {
        colour += 0.25 * mean_over(middle + (vec2(i & 1, i >> 1) - 0.5) * 0.5 * width, 0.5 * width);
    }
#else
    vec4 colour = mean_over(middle, width);
#endif

    vec2 past = max(-point, point - vec2(world_size.xy)) / map_step.x;
    float outside = max(past.x, past.y);  // in pixels
    vec4 around = transparent ? vec4(0.0) : vec4(mix(BORDER, BACKDROP, clamp(outside - 0.5, 0.0, 1.0)), 1.0);
    return mix(colour, around, clamp(outside + 0.5, 0.0, 1.0));
}
