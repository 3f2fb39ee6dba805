// The power of each cell of some bricks, if it is an emitter that shows. A row has one brick's cells.
#include "include/hit.glsl"
#include "include/look.glsl"

uniform usampler2D bricks;  // a column of x, y and z

vec4 shade_pixel(ivec2 pixel, out float power) {
    ivec3 cell = BRICK * ivec3(texelFetch(bricks, ivec2(0, pixel.y), 0).xyz) + ((pixel.xxx >> ivec3(0, 4, 8)) & 15);
    uint type = type_at(cell);
    Nature nature = nature_of(type);
    power = 0.0;
    if (nature.emission == 0.0 || nature.kind == KIND_CLEAR) return vec4(0.0);
    bool shows = nature.kind == KIND_GAS;
    for (int face = 0; face < 6; face++) shows = shows || nature_of(type_at(cell + face_normal(face))).kind != KIND_OPAQUE;
    float shade = shade_at(cell);
    float area = nature.kind == KIND_GAS ? gas_density(type, shade) : 1.0;
    if (shows) power = area * nature.emission * dot(decoded(look_of(type, shade, cell, 0.0).rgb), vec3(1.0));
    return vec4(0.0);
}
