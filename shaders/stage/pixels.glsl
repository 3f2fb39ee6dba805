// Runs a pixel pass's `shade_pixel`, as a compute shader or as a fragment shader.
#include "body"

#if COMPUTE

layout(local_size_x = TILE_WIDTH, local_size_y = TILE_HEIGHT) in;
layout(binding = 0) uniform writeonly image2D colour_image;
layout(binding = 1) uniform writeonly image2D depth_image;

uniform ivec2 rows;  // the first, and the one after the last
uniform bool keeps_depth;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy) + ivec2(0, rows.x);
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
