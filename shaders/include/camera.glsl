// The camera. Pixels count from the bottom left.

uniform ivec2 resolution;
uniform vec3 eye;
// Its columns reach the picture's right edge, its top edge and its middle, one cell ahead of the eye.
uniform mat3 lens;
uniform bool orthographic;
// In the slice view: the point of the map that pixel (0, 0) shows, and the step to the next pixel.
uniform vec2 map_origin;
uniform vec2 map_step;

// From -1 to 1 across the picture.
vec2 screen_point(ivec2 pixel) {
    return (2.0 * vec2(pixel) + 1.0) / vec2(resolution) - 1.0;
}

vec3 ray_origin(vec2 screen) {
    return orthographic ? eye + lens * vec3(screen, 0.0) : eye;
}

vec3 ray_through(vec2 screen) {
    return normalize(lens * vec3(orthographic ? vec2(0.0) : screen, 1.0));
}

vec3 ray_origin(ivec2 pixel) {
    return ray_origin(screen_point(pixel));
}

vec3 ray_through(ivec2 pixel) {
    return ray_through(screen_point(pixel));
}

// In cells, at a distance from the eye.
float pixel_width(float distance) {
    return 2.0 * length(lens[1]) / float(resolution.y) * (orthographic ? 1.0 : distance);
}

vec2 map_point(ivec2 pixel) {
    return map_origin + vec2(pixel) * map_step;
}
