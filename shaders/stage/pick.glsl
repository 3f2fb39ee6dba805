// The cell and the face that one ray hits.
#include "include/camera.glsl"
#include "include/trace.glsl"

uniform vec3 direction;

vec4 shade_pixel(ivec2 pixel, out float depth) {
    Hit hit = trace(eye, direction);
    if (hit.face < 0) hit = hit_ground(eye, direction);
    depth = hit.distance;
    return vec4(hit.cell, hit.face);
}
