// Adds some rows of a sample to the sum. Without compute shaders, blending does this.
layout(local_size_x = GROUP) in;
layout(rgba32f, binding = 0) uniform restrict image2D sum;
uniform sampler2D picture;
uniform ivec2 rows;  // the first, and the one after the last
uniform bool first;

void main() {
    int width = imageSize(sum).x, stride = GROUP * int(gl_NumWorkGroups.x);
    for (int index = rows.x * width + int(gl_GlobalInvocationID.x); index < rows.y * width; index += stride) {
        ivec2 pixel = ivec2(index % width, index / width);
        imageStore(sum, pixel, texelFetch(picture, pixel, 0) + (first ? vec4(0.0) : imageLoad(sum, pixel)));
    }
}
