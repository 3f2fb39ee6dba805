// Follows a ray to the next surface, or towards a light.
#include "include/brickmap.glsl"
#include "include/kinds.glsl"
#include "include/march.glsl"

// Of all this pixel's rays, for the view of cost.
int steps_taken = 0;

bool is_clear(uint type) {
    return HAS_CLEAR == 1 && nature_of(type).kind == KIND_CLEAR;
}

#if BRICKMAP

bool enter_world(out March ray, vec3 origin, vec3 direction) {
    return enter(ray, origin, direction, max(kept_low, solid_low.xyz), min(kept_high, solid_high.xyz));
}

// A leap is 1, 2, 4, 8 or 16 cells, and needs nothing from the last but the ray.
int gap_at(ivec3 cell, bool inside, out uint type) {
    type = 0u;
    if (HAS_CLEAR == 1 && inside) return gap_in_clear(cell);
    return gap_in_air(cell, type);
}

// Of a cell at which `gap_at` has stopped in air. The word that it read says where the brick's cells lie.
uint surface_type(ivec3 cell) {
    return texel_of(type_cells, 4 * texelFetch(brick_words, cell >> 4, 0).xyz + cell);
}

#else

bool enter_world(out March ray, vec3 origin, vec3 direction) {
    return enter(ray, origin, direction, kept_low, kept_high);
}

int gap_at(ivec3 cell, bool inside, out uint type) {
    type = DENSE == 1 ? texel_of(type_cells, cell) : fetch_type(cell);
    if (inside) return is_clear(type) ? 0 : STOP;
    return type == 0u || (HAS_GAS == 1 && nature_of(type).kind == KIND_GAS) ? 0 : STOP;
}

uint surface_type(ivec3 cell) {
    return fetch_type(cell);
}

#endif

// The height to which a cell is filled. One that lies under a clear cell is full.
float top_of(ivec3 cell, uint type) {
    if (!nature_of(type).part_filled || is_clear(type_at(cell + ivec3(0, 1, 0)))) return float(cell.y + 1);
    return float(cell.y) + max(shade_at(cell), 0.03);
}

// The type of the clear body that a point is in, or 0.
uint body_at(vec3 point) {
    ivec3 cell = ivec3(floor(point));
    uint type = type_at(cell);
    return is_clear(type) && point.y < top_of(cell, type) ? type : 0u;
}

// Moves a ray to the first cell that has a surface, or from `inside` a clear body, that is not clear.
// False if it leaves its box first. Nearly all of a picture's time goes here, so the loop does nothing else.
bool seek(inout March ray, bool inside) {
    int gap;
    uint unread;
    do {
        steps_taken++;
        gap = gap_at(cell_of(ray), inside, unread);
    } while (gap != STOP && advance(ray, gap));
    return gap == STOP;
}

// Whether a ray has met a low step in a liquid's surface. Its side would show as a line, so it is taken as level.
bool is_ripple(March ray, uint type, float top) {
    const float HIGHEST = 0.2;
    vec3 before = (ray.origin + (ray.distance - 0.01) * ray.direction) * vec3(ray.mirror | 1);
    if (top - before.y > HIGHEST || !is_clear(type) || !nature_of(type).liquid) return false;
    return is_clear(type_at(ivec3(floor(before - vec3(0.0, HIGHEST, 0.0)))));
}

Hit trace_in_air(March ray, bool going, out uint type) {
    Hit hit = MISS;
    type = 0u;
    while (going && seek(ray, false)) {
        hit = hit_of(ray);
        type = surface_type(hit.cell);
        going = false;
#if HAS_CLEAR
        // A ray that comes in above a cell's level meets that level, or else passes over it.
        float top = top_of(hit.cell, type) * float(ray.mirror.y | 1);
        float crossing = (top - ray.origin.y) * ray.slowness.y;
        bool falling = ray.mirror.y != 0, passes = false;
        if (abs(top) < float(hit.cell.y + 1) && falling == (crossing > ray.distance)) {
            hit = Hit(crossing, hit.cell, 3);
            passes = !falling || crossing >= exit_distance(ray);
        } else if (hit.face != 3 && is_ripple(ray, type, abs(top))) {
            hit = Hit(ray.distance + 0.01, hit.cell, 3);
            passes = !falling;
        }
        if (passes) {
            hit = MISS;
            type = 0u;
            going = advance(ray, 0);
        }
#endif
    }
    return hit;
}

Hit trace_inside(March ray, bool going, out uint type) {
    type = going && seek(ray, true) ? fetch_type(cell_of(ray)) : 0u;
    if (nature_of(type).kind != KIND_OPAQUE) type = 0u;
    Hit hit = hit_of(ray);
    if (type == 0u && hit.face == 2) {  // it has risen out of the top cell, whose level may be lower
        ivec3 below = hit.cell - ivec3(0, 1, 0);
        hit.distance = max((top_of(below, type_at(below)) - ray.origin.y) * ray.slowness.y, 0.0);
    }
    return hit;
}

// The next surface, and the type behind it. From `inside` a clear body, that is 0 where the body ends.
Hit trace(vec3 origin, vec3 direction, bool inside, out uint type) {
    March ray;
    bool going = enter_world(ray, origin, direction);
#if HAS_CLEAR
    if (inside) return trace_inside(ray, going, type);
#endif
    return trace_in_air(ray, going, type);
}

// The share of light that gets through the cells on a straight line: some does through leaves and clear
// bodies, which are not allowed to bend it. With `to_any_light`, the line ends at the first emitting cell.
vec3 light_through_cells(vec3 origin, vec3 direction, float reach, bool to_any_light) {
    March ray;
    bool going = enter_world(ray, origin, direction) && ray.distance < reach;
    ray.end = min(ray.end, reach);
#if HAS_CLEAR || HAS_LEAVES || HAS_LIGHT
    const float FAINTEST = 0.12;
    vec3 depth = vec3(0.0);
    // One loop, and not `seek` inside another: in a wood, rays would keep waiting for each other at leaves.
    while (going) {
        steps_taken++;
        uint type;
        int gap = gap_at(cell_of(ray), false, type);
        float entry = ray.distance;
        going = advance(ray, max(gap, 0));
        if (gap != STOP) continue;
        Medium medium = medium_of(type);
        vec3 rate = medium.absorption + medium.scattering;
        if (going && is_clear(type)) going = seek(ray, true);
        if (to_any_light && nature_of(type).emission > 0.0) going = false;
        else depth += medium.scattering < 0.0 ? vec3(9.0) : rate * (min(ray.distance, reach) - entry);
        going = going && least(depth) < -log(FAINTEST);
    }
    return max(exp(-depth) - FAINTEST, 0.0) / (1.0 - FAINTEST);
#else
    return vec3(going && seek(ray, false) ? 0.0 : 1.0);
#endif
}
