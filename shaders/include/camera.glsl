// The camera. Pixels count from the bottom left.

uniform ivec2 resolution;
uniform vec3 eye;
// Its columns reach the picture's right edge, its top edge and its middle, one cell ahead of the eye.
uniform mat3 lens;
// In the slice view: the point of the map that pixel (0, 0) shows, and the step to the next pixel.
uniform vec2 map_origin;
uniform vec2 map_step;

vec3 ray_through(ivec2 pixel) {
    return normalize(lens * vec3((2.0 * vec2(pixel) + 1.0) / vec2(resolution) - 1.0, 1.0));
}

vec2 map_point(ivec2 pixel) {
    return map_origin + vec2(pixel) * map_step;
}
