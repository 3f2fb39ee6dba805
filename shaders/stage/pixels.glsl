// Runs a pixel pass's `shade_pixel`, as a compute shader or as a fragment shader.
#include "body"

#if COMPUTE

// Threads that run together take 8x4 pixels, whose rays stay close, whatever the size of the tile.
layout(local_size_x = 8, local_size_y = TILE_HEIGHT, local_size_z = TILE_STRIPS) in;
layout(binding = 0) uniform writeonly image2D colour_image;
layout(binding = 1) uniform writeonly image2D depth_image;

uniform ivec2 rows;  // the first, and the one after the last
uniform bool keeps_depth;

void main() {
    ivec2 within = ivec2(gl_LocalInvocationID.x + 8u * gl_LocalInvocationID.z, gl_LocalInvocationID.y);
    ivec2 pixel = within + ivec2(gl_WorkGroupID.xy) * ivec2(8 * TILE_STRIPS, TILE_HEIGHT) + ivec2(0, rows.x);
    if (pixel.x >= imageSize(colour_image).x || pixel.y >= rows.y) return;
    float depth;
    imageStore(colour_image, pixel, shade_pixel(pixel, depth));
    if (keeps_depth) imageStore(depth_image, pixel, vec4(depth));
}

#else

layout(location = 0) out vec4 pixel_colour;
layout(location = 1) out float pixel_depth;

void main() {
    pixel_colour = shade_pixel(ivec2(gl_FragCoord.xy), pixel_depth);
}

#endif
