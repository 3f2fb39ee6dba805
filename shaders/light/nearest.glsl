// The first surface on a pixel's ray, where a rasteriser has found it already.
#include "include/camera.glsl"
#include "include/trace.glsl"

#if RASTERISED

uniform sampler2D faces;

// False if the ray must be traced after all: triangles do not show what is behind water or smoke.
bool rasterised_hit(ivec2 pixel, vec3 direction, out Hit hit, out uint type) {
    // Nor do they show the cutaway's cut or the inside of a cell. Both are a ray's first cell.
    March ray;
    bool inside = enter(ray, eye, direction, kept_low, kept_high);
    type = inside ? type_at(cell_of(ray)) : 0u;
    hit = hit_of(ray);
    if (type == 0u) {
        ivec4 drawn = ivec4(texelFetch(faces, pixel, 0));
        type = uint(drawn.w >> 3);
        // Where the ray enters that cell, and not where it meets the face's plane, which may be edge on.
        enter(ray, eye, direction, drawn.xyz, drawn.xyz + 1);
        hit = Hit(min(ray.distance, distance(eye, vec3(drawn.xyz)) + 2.0), drawn.xyz, drawn.w & 7);
        if (type == 0u) hit = MISS;
    }
    return HAS_CLEAR + HAS_GAS == 0 || nature_of(type).kind <= KIND_OPAQUE;
}

// A mesh lags the world. A face that has been buried since is lit as the surface that now covers it.
void unbury(inout Hit hit, inout vec3 point) {
    ivec3 normal = face_normal(hit.face);
    for (int i = 0; i < 32 && hit.distance > 0.0 && is_opaque(hit.cell + normal); i++) {
        hit.cell += normal;
        point += vec3(normal);
    }
}

#else

bool rasterised_hit(ivec2 pixel, vec3 direction, out Hit hit, out uint type) {
    return false;
}

void unbury(inout Hit hit, inout vec3 point) {}

#endif
