// A pixel of a real-time picture, as linear light. Its ray goes on through clear bodies, and the first of them
// also sends a reflection. One loop follows all these legs, so that the traversal is compiled once.
#include "light/nearest.glsl"
#include "light/shading.glsl"

uniform bool transparent;

const int CROSSINGS = 4;  // the most surfaces of clear bodies that a ray passes
const vec2 FAINT_REFLECTION = vec2(0.028, 0.05);  // below these shares it fades to one of the sky alone

struct Leg {
    vec3 origin, direction, weight;
    uint body;  // the type of the clear body that it is in, or 0
    float travelled;
    int crossings;
};

// Carries a leg over the surface of a clear body. Returns the share that is reflected off its outside.
float cross_surface(inout Leg leg, Hit hit, uint type, vec3 point, out vec3 mirrored) {
    bool leaving = leg.body != 0u;
    if (leaving) type = leg.body;
    vec3 face = vec3(face_normal(hit.face));
    vec3 normal = clear_normal(hit, type, point, leg.direction, pixel_width(leg.travelled));
    float ratio = index_ratio(type, leaving), share = reflectance(leg.direction, normal, ratio);
    mirrored = reflected(leg.direction, normal, face);
    leg.crossings++;
    if (share >= 1.0 && leg.crossings < CROSSINGS) {
        leg.origin = point + GAP * face;
        leg.direction = mirrored;
    } else {
        leg.origin = point - GAP * face;
        if (share < 1.0) leg.direction = refract(leg.direction, normal, ratio);
        leg.body = leaving ? 0u : type;
    }
    if (leaving) share = 0.0;
    leg.weight *= 1.0 - share;
    return share;
}

vec4 shade_pixel(ivec2 pixel, out float depth) {
    Leg leg = Leg(ray_origin(pixel), ray_through(pixel), vec3(1.0), body_at(ray_origin(pixel)), 0.0, 0);
    vec3 colour = vec3(0.0), reflected_from, reflected_towards;
    float alpha = 1.0, reflected_share = 0.0;
    bool first = true, reflecting = false, going;
    do {
        Hit hit;
        uint type;
        bool inside = HAS_CLEAR == 1 && leg.body != 0u;
        if (!first || !rasterised_hit(pixel, leg.direction, hit, type)) hit = trace(leg.origin, leg.direction, inside, type);
        bool leaving = inside && type == 0u;
        if (has_ground && (!transparent || reflecting)) meet_ground(hit, type, leaving, leg.origin, leg.direction);
        if (first) depth = hit.distance;

        if (inside) {
            pass_body(leg.body, hit.distance, colour, leg.weight);
        } else {
            float passed = first ? pass_gas_slices(screen_point(pixel), hit.distance, colour, leg.weight) : 0.0;
            pass_gas(leg.origin, leg.direction, passed, hit.distance, first ? 12.0 : 32.0, colour, leg.weight);
            if (hit.face >= 0) pass_haze(leg.travelled, hit.distance, leg.direction, colour, leg.weight);
        }
        leg.travelled += hit.distance;
        vec3 point = leg.origin + hit.distance * leg.direction;
        going = leg.crossings < CROSSINGS + 1 && (leaving || (is_clear(type) && leg.crossings < CROSSINGS));

        if (going) {
            vec3 towards, before = leg.weight;
            float share = cross_surface(leg, hit, type, point, towards);
            float traced = first ? smoothstep(FAINT_REFLECTION.x, FAINT_REFLECTION.y, share) : 0.0;
            colour += before * share * (1.0 - traced) * air_colour(towards);
            if (first) {
                reflected_from = point + GAP * vec3(face_normal(hit.face));
                reflected_towards = towards;
                reflected_share = before.g * share * traced;
            }
        } else if (hit.face < 0 || leaving) {
            if (transparent && !reflecting) alpha -= luminance(leg.weight);
            else colour += leg.weight * sky_colour(leg.direction);
        } else if (greatest(leg.weight) > 0.004) {
            Surface surface = surface_at(hit, type, point, leg.direction, pixel_width(leg.travelled));
            if (first && type != 0u) unbury(hit, surface.point);
            vec3 skylight = vec3(1.0);
            if (inside) skylight = exp(-medium_of(leg.body).absorption * max(leg.origin.y - point.y, 0.0));
            light_surface(surface, hit, leg.direction, skylight, reflecting || (inside && !first), leg.weight, colour);
        }

        if (!going && reflected_share > 0.0) {
            leg = Leg(reflected_from, reflected_towards, vec3(reflected_share), 0u, depth, CROSSINGS);
            reflected_share = 0.0;
            going = reflecting = true;
        }
        first = false;
    } while (HAS_CLEAR == 1 && going);
#if COST
    // From 0 to 1: through black, purple, red and yellow to white.
    float heat = sqrt(float(steps_taken) / 400.0), purple = 0.5 * max(1.0 - abs(5.0 * heat - 1.0), 0.0);
    colour = clamp(vec3(2.2, 2.2, 4.0) * heat - vec3(0.0, 0.9, 3.0), 0.0, 1.0) + vec3(0.0, 0.0, purple);
    return alpha > 0.0 ? vec4(colour, 1.0) : vec4(0.0);
#else
    return vec4(colour, alpha);
#endif
}
