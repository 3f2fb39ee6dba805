// The cell and the face that one ray hits.
#include "include/surface.glsl"

uniform vec3 origin, direction;

vec4 shade_pixel(ivec2 pixel, out float depth) {
    uint type;
    Hit hit = trace(origin, direction, body_at(origin) != 0u, type);
    bool leaving = false;
    if (hit.face < 0 || type != 0u) meet_ground(hit, type, leaving, origin, direction);
    depth = hit.distance;
    return vec4(hit.cell, hit.face);
}
