// For each layer of cells along each axis, the side that faces the eye, trimmed to the solid cells' box.
#include "include/project.glsl"
#include "include/brickmap.glsl"
#include "raster/quad.glsl"

flat out int face;
flat out int layer;

void main() {
    int plane = gl_VertexID / 6, axis = plane % 3, rank = plane / 3;
    ivec3 low = max(kept_low, solid_low.xyz), high = min(kept_high, solid_high.xyz);
    // Layers go outwards from the eye, first down the axis and then up, so that near ones hide far ones early.
    int below = clamp(int(floor(eye[axis])), low[axis], max(low[axis], high[axis])) - low[axis];
    layer = low[axis] + (rank < below ? below - 1 - rank : rank);
    face = 2 * axis + int(rank < below);

    vec3 corner = vec3(low) + vec3(high - low) * quad_corner(face, gl_VertexID % 6);
    corner[axis] = float(layer + (face & 1));
    bool wanted = layer < high[axis] && all(lessThan(low, high)) && faces_eye(face, corner, eye);
    gl_Position = wanted ? project(corner) : NOT_DRAWN;
}
