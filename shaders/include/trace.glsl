// Follows a ray to the next surface, or towards a light.
#include "include/brickmap.glsl"
#include "include/kinds.glsl"
#include "include/march.glsl"

uniform bool has_leaves;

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
int gap_at(ivec3 cell, bool inside) {
    if (HAS_CLEAR == 1 && inside) return gap_in_clear(cell);
    return gap_in_air(cell);
}

#else

bool enter_world(out March ray, vec3 origin, vec3 direction) {
    return enter(ray, origin, direction, kept_low, kept_high);
}

int gap_at(ivec3 cell, bool inside) {
    uint type = fetch_type(cell);
    if (inside) return is_clear(type) ? 0 : STOP;
    return type == 0u || (HAS_GAS == 1 && nature_of(type).kind == KIND_GAS) ? 0 : STOP;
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

// The next surface, and the type behind it. From `inside` a clear body, that is 0 where the body ends.
Hit trace(vec3 origin, vec3 direction, bool inside, out uint type) {
    March ray;
    type = 0u;
    bool going = enter_world(ray, origin, direction), found = false;
    while (going) {
        steps_taken++;
        ivec3 cell = cell_of(ray);
        int gap = gap_at(cell, inside);
        found = gap == STOP;
#if HAS_CLEAR
        // A level inside the cell matters to a ray that comes to a body, and to one that rises through it.
        if (inside ? !found && direction.y > 0.0 : found) {
            uint here = fetch_type(cell);
            float top = top_of(cell, here), crossing = (top - origin.y) / direction.y;
            if (top < float(cell.y + 1) && (inside || origin.y + ray.distance * direction.y > top)) {
                found = false;
                if ((inside || direction.y < 0.0) && crossing < exit_distance(ray)) {
                    type = inside ? 0u : here;
                    return Hit(max(crossing, ray.distance), cell, inside ? 2 : 3);
                }
            }
            gap = 0;
        }
#endif
        if (found) break;
        going = advance(ray, gap);
    }
    if (found) type = fetch_type(cell_of(ray));
    if (inside && nature_of(type).kind != KIND_OPAQUE) type = 0u;
    return found || inside ? hit_of(ray) : MISS;
}

// The share of light that gets through the cells on a straight line: some does through leaves and clear
// bodies, which are not allowed to bend it. With `to_any_light`, the line ends at the first emitting cell.
vec3 light_through_cells(vec3 origin, vec3 direction, float reach, bool to_any_light) {
    const float FAINTEST = 0.1;
    March ray;
    bool going = enter_world(ray, origin, direction) && ray.distance < reach;
    ray.end = min(ray.end, reach);
    vec3 depth = vec3(0.0);
    while (going) {
        steps_taken++;
        ivec3 cell = cell_of(ray);
        int gap = gap_at(cell, false);
        if (gap == STOP) {
            if (HAS_CLEAR == 0 && !has_leaves && !to_any_light) return vec3(0.0);
            uint type = fetch_type(cell);
            if (to_any_light && nature_of(type).emission > 0.0) break;
            Medium medium = medium_of(type);
            gap = 0;
            depth += (medium.absorption + medium.scattering) * (min(exit_distance(ray), reach) - ray.distance);
            if (medium.thickness < 0.0 || least(depth) > -log(FAINTEST)) return vec3(0.0);
        }
        going = advance(ray, gap);
    }
    return max(exp(-depth) - FAINTEST, 0.0) / (1.0 - FAINTEST);
}
