// A pixel of a real-time picture, as linear light. Its ray goes on through clear bodies, and the first of them
// also sends a reflection. One loop follows all these legs, so that the traversal is compiled once.
#include "light/nearest.glsl"
#include "light/shading.glsl"

uniform bool transparent;
uniform int sample_index;

const int CROSSINGS = 4;  // the most surfaces of clear bodies that a ray passes

struct Leg {
    vec3 origin, direction, weight;
    uint body;  // the type of the clear body that it is in, or 0
    float travelled;
    int crossings;
};

// Carries a leg over the surface of a clear body. Returns the part that is reflected off its outside.
Leg cross_surface(inout Leg leg, Hit hit, uint type, vec3 point) {
    bool leaving = leg.body != 0u;
    if (leaving) type = leg.body;
    vec3 face = vec3(face_normal(hit.face));
    vec3 normal = clear_normal(hit, type, point, leg.direction, pixel_width(leg.travelled));
    float ratio = index_ratio(type, leaving), share = reflectance(leg.direction, normal, ratio);
    vec3 mirrored = reflect(leg.direction, normal);
    mirrored -= 2.0 * face * min(dot(mirrored, face), 0.0);
    Leg reflected = Leg(point + GAP * face, mirrored, leg.weight * share, leg.body, leg.travelled, CROSSINGS);
    leg.crossings++;
    if (share >= 1.0 && leg.crossings < CROSSINGS) {
        leg.origin = reflected.origin;
        leg.direction = mirrored;
    } else {
        leg.origin = point - GAP * face;
        if (share < 1.0) leg.direction = refract(leg.direction, normal, ratio);
        leg.body = leaving ? 0u : type;
    }
    if (leaving) reflected.weight = vec3(0.0);
    leg.weight -= reflected.weight;
    return reflected;
}

vec4 shade_pixel(ivec2 pixel, out float depth) {
    dither = fract(dot(vec3(pixel, sample_index), vec3(0.7548777, 0.5698403, 0.618034)));
    Leg leg = Leg(ray_origin(pixel), ray_through(pixel), vec3(1.0), body_at(ray_origin(pixel)), 0.0, 0);
    Leg reflection = leg;
    reflection.weight = vec3(0.0);
    vec3 colour = vec3(0.0);
    float alpha = 1.0;
    bool reflecting = false;

    for (int turn = 0; turn < 1 + HAS_CLEAR * (CROSSINGS + 2); turn++) {
        Hit hit;
        uint type;
        bool inside = HAS_CLEAR == 1 && leg.body != 0u;
        if (turn > 0 || !rasterised_hit(pixel, leg.direction, hit, type)) hit = trace(leg.origin, leg.direction, inside, type);
        bool leaving = inside && type == 0u;
        if (has_ground && (!transparent || reflecting)) meet_ground(hit, type, leaving, leg.origin, leg.direction);
        if (turn == 0) depth = hit.distance;

        if (inside) pass_body(leg.body, hit.distance, colour, leg.weight);
        else pass_gas(leg.origin, leg.direction, hit.distance, colour, leg.weight);

        if (hit.face < 0) {
            if (transparent && !reflecting) alpha -= luminance(leg.weight);
            else colour += leg.weight * sky_colour(leg.direction);
        } else {
            float clearness = inside ? 1.0 : light_through_haze(leg.travelled, leg.travelled + hit.distance);
            colour += leg.weight * (1.0 - clearness) * haze_colour(leg.direction);
            leg.weight *= clearness;
            leg.travelled += hit.distance;
            vec3 point = leg.origin + hit.distance * leg.direction;
            if (leaving || (is_clear(type) && leg.crossings < CROSSINGS)) {
                Leg reflected = cross_surface(leg, hit, type, point);
                if (turn == 0) reflection = reflected;
                else colour += reflected.weight * sky_gradient(reflected.direction);
                continue;
            }
            Surface surface = surface_at(hit, type, point, leg.direction, pixel_width(leg.travelled));
            if (turn == 0 && type != 0u) unbury(hit, surface.point);
            vec3 skylight = vec3(1.0);
            if (inside) skylight = exp(-medium_of(leg.body).absorption * max(leg.origin.y - point.y, 0.0));
            if (greatest(leg.weight) > 0.01) colour += leg.weight * lit_colour(surface, hit, leg.direction, skylight);
        }
        if (reflecting || greatest(reflection.weight) <= 0.0) break;
        leg = reflection;
        reflecting = true;
    }
#if COST
    // From 0 to 1: through black, purple, red and yellow to white.
    float heat = sqrt(float(steps_taken) / 400.0), purple = 0.5 * max(1.0 - abs(5.0 * heat - 1.0), 0.0);
    colour = clamp(vec3(2.2, 2.2, 4.0) * heat - vec3(0.0, 0.9, 3.0), 0.0, 1.0) + vec3(0.0, 0.0, purple);
    return alpha > 0.0 ? vec4(colour, 1.0) : vec4(0.0);
#else
    return vec4(colour, alpha);
#endif
}
