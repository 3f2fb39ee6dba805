// For a rasteriser's fragment shader: hands the nearest face to the lighting.
#include "include/volume.glsl"

layout(location = 0) out vec4 nearest_face;

// `face` is 0 to 5: -x, +x, -y, +y, -z, +z. Faces of empty cells, and of those cut away, are dropped.
void emit_face(ivec3 cell, int face, uint type) {
    if (type == 0u || !is_kept(cell)) discard;
    nearest_face = vec4(cell, int(type) * 8 + face);
}
