// The views that show a pixel's first surface with no light: its depth, its normal or its albedo.
#include "include/surface.glsl"
#include "light/nearest.glsl"

uniform bool transparent;
uniform int shown;

vec4 shade_pixel(ivec2 pixel, out float depth) {
    vec3 origin = ray_origin(pixel), direction = ray_through(pixel);
    Hit hit;
    uint type;
    if (!rasterised_hit(pixel, direction, hit, type)) hit = trace(origin, direction, false, type);
    bool leaving = false;
    if (has_ground && !transparent) meet_ground(hit, type, leaving, origin, direction);
    depth = hit.distance;
    if (hit.face < 0 && transparent) return vec4(0.0);
    if (hit.face < 0) return vec4(shown == VIEW_ALBEDO ? encoded(min(sky_colour(direction), 1.0)) : vec3(0.0), 1.0);

    Surface surface = surface_at(hit, type, origin + depth * direction, direction, pixel_width(depth));
    if (shown == VIEW_NORMALS) return vec4(0.5 + 0.5 * surface.normal, 1.0);
    if (shown == VIEW_ALBEDO) return vec4(encoded(surface.albedo), 1.0);
    // White at the nearest that a solid cell could be, and black a little past the farthest.
    float middle = distance(eye, 0.5 * vec3(solid_low + solid_high));
    float radius = 0.5 * distance(vec3(solid_low), vec3(solid_high));
    return vec4(vec3(1.0 - smoothstep(max(middle - radius, 0.0), middle + radius, depth)), 1.0);
}
