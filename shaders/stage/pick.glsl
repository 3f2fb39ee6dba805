// The cell and the face that one ray hits.
#include "include/trace.glsl"

uniform vec3 origin, direction;

vec4 shade_pixel(ivec2 pixel, out float depth) {
    uint type;
    Hit hit = trace(origin, direction, body_at(origin) != 0u, type);
    if (hit.face < 0) hit = hit_ground(origin, direction);
    depth = hit.distance;
    return vec4(hit.cell, hit.face);
}
