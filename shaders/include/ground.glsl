// The ground outside the world: a plain at y = 0, and outskirts that rise from it to a landscape's edge.
#include "include/volume.glsl"

#if HAS_OUTSKIRTS

uniform sampler2D outskirts;  // voxca/render/scene/outskirts.py describes it
uniform vec2 outskirts_size;  // their width, and their greatest height, which is 0 while they are hidden

// Under the world itself it is 0.
float ground_height(vec2 point) {
    vec2 sides = vec2(world_size.xz), nearest = clamp(point, vec2(0.0), sides);
    float away = min(distance(point, nearest) / outskirts_size.x, 1.0);
    float along = 0.5 * (nearest.x + nearest.y) / (sides.x + sides.y);
    if (nearest.y > 0.0 && nearest.x < sides.x) along = 1.0 - along;
    float profile = textureLod(outskirts, vec2(along, sqrt(away)), 0.0).r;
    return away > 0.0 && outskirts_size.y > 0.0 ? profile * (1.0 - away) * (1.0 - away) * (1.0 + away) : 0.0;
}

vec3 ground_normal(vec2 point) {
    vec2 outwards = 2.0 * step(0.5 * vec2(world_size.xz), point) - 1.0;  // so that no sample is under the world
    vec2 along_x = point + vec2(2.0 * outwards.x, 0.0), along_z = point + vec2(0.0, 2.0 * outwards.y);
    vec2 fall = outwards * (ground_height(point) - vec2(ground_height(along_x), ground_height(along_z)));
    return normalize(vec3(fall.x, 2.0, fall.y));
}

// The distances at which a ray enters and leaves the land's rectangle, widened by a margin.
vec2 over_land(vec3 origin, vec3 direction, float margin) {
    vec2 slowness = 1.0 / (direction.xz + vec2(equal(direction.xz, vec2(0.0))) * 1e-9);
    vec2 one = (-margin - origin.xz) * slowness, other = (vec2(world_size.xz) + margin - origin.xz) * slowness;
    return vec2(max(min(one.x, other.x), min(one.y, other.y)), min(max(one.x, other.x), max(one.y, other.y)));
}

// Where a ray first goes down into the outskirts between two distances, or NOWHERE.
float march_outskirts(vec3 origin, vec3 direction, float from, float to) {
    const float STEEPEST = 0.5;
    float pace = 1.0 / max(STEEPEST * length(direction.xz) - direction.y, 0.05);
    float at = from, last = from, last_gap = 0.0;
    for (int i = 0; i < 40 && last < to; i++) {
        vec3 point = origin + at * direction;
        float gap = point.y - ground_height(point.xz);
        if (gap <= 0.0 && last_gap > 0.0) return mix(last, at, last_gap / (last_gap - gap));
        last = at;
        last_gap = gap;
        at = min(at + max(abs(gap) * pace, 1.0 + 0.02 * float(i * i)), to);
    }
    return NOWHERE;
}

float to_outskirts(vec3 origin, vec3 direction, float reach) {
    vec2 span = over_land(origin, direction, outskirts_size.x), land = over_land(origin, direction, 0.02);
    // The distance at which the ray is level with their top.
    float level = (outskirts_size.y + 0.1 - origin.y) / (direction.y + float(direction.y == 0.0) * 1e-9);
    span = vec2(max(span.x, 0.0), min(span.y, reach));
    span = direction.y < 0.0 ? vec2(max(span.x, level), span.y) : vec2(span.x, min(span.y, level));
    if (land.x > land.y) land = span.yy;
    float found = NOWHERE;
    for (int part = 0; part < 2 && found == NOWHERE; part++) {  // before the land, and beyond it
        vec2 ends = part == 0 ? vec2(span.x, min(span.y, land.x)) : vec2(max(span.x, land.y), span.y);
        found = march_outskirts(origin, direction, ends.x, ends.y);
    }
    return found;
}

#else

float ground_height(vec2 point) {
    return 0.0;
}

vec3 ground_normal(vec2 point) {
    return vec3(0.0, 1.0, 0.0);
}

#endif

// The ground, if a ray meets it within `reach`. Its cells have y = -1. From beneath, it is not there.
Hit hit_ground(vec3 origin, vec3 direction, float reach) {
    float distance = origin.y > 0.0 && direction.y < -1e-5 ? -origin.y / direction.y : NOWHERE;
#if HAS_OUTSKIRTS
    distance = min(distance, to_outskirts(origin, direction, min(distance, reach)));
#endif
    if (distance >= reach) return MISS;
    vec2 point = clamp(origin.xz + distance * direction.xz, -1e6, 1e6);
    return Hit(distance, ivec3(floor(point.x), -1, floor(point.y)), 3);
}
