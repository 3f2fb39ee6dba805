// Amanatides-Woo traversal. A ray is mirrored so that it runs up every axis: on a mirrored axis the point p
// is -p, and the cell c is ~c, which keeps aligned blocks of cells aligned.
#include "include/hit.glsl"

struct March {
    vec3 origin, direction, slowness;  // mirrored; slowness is 1 / direction
    ivec3 mirror;                      // -1 on mirrored axes, otherwise 0
    ivec3 cell, final;                 // mirrored: where the ray is, and the far corner of its box
    float distance, end;               // at which it entered this cell, and at which it leaves the box
    int axis;                          // across which it entered this cell
};

// Puts a ray in the first cell that it meets of a box, if it meets any.
bool enter(out March ray, vec3 origin, vec3 direction, ivec3 low, ivec3 high) {
    ray.mirror = -ivec3(lessThan(direction, vec3(0.0)));
    ray.origin = origin * vec3(ray.mirror | 1);
    ray.direction = max(abs(direction), 1e-15);
    ray.slowness = 1.0 / ray.direction;
    ivec3 first = min(low ^ ray.mirror, (high - 1) ^ ray.mirror);
    ray.final = max(low ^ ray.mirror, (high - 1) ^ ray.mirror);

    vec3 entries = (vec3(first) - ray.origin) * ray.slowness;
    ray.distance = max(greatest(entries), 0.0);
    ray.end = least((vec3(ray.final + 1) - ray.origin) * ray.slowness);
    ray.cell = clamp(ivec3(floor(ray.origin + ray.distance * ray.direction)), first, ray.final);
    // A ray that starts inside has crossed nothing: let it face the way it is mostly going.
    vec3 rank = ray.distance > 0.0 ? entries : ray.direction;
    ray.axis = rank.x == greatest(rank) ? 0 : rank.y == greatest(rank) ? 1 : 2;
    return ray.distance < ray.end && all(lessThan(low, high));
}

// Moves on past the aligned block of 2^scale cells a side that the ray is in. False once it is out of its box.
bool advance(inout March ray, int scale) {
    ivec3 last = min(ray.cell | ((1 << scale) - 1), ray.final);
    vec3 exits = (vec3(last + 1) - ray.origin) * ray.slowness;
    ray.distance = least(exits);
    // Rounding must neither carry the ray back nor out through another side.
    ray.cell = clamp(ivec3(floor(ray.origin + ray.distance * ray.direction)), ray.cell, last);
    ray.axis = exits.x == ray.distance ? 0 : exits.y == ray.distance ? 1 : 2;
    ray.cell.x = ray.axis == 0 ? last.x + 1 : ray.cell.x;
    ray.cell.y = ray.axis == 1 ? last.y + 1 : ray.cell.y;
    ray.cell.z = ray.axis == 2 ? last.z + 1 : ray.cell.z;
    return ray.distance < ray.end;
}

// At which the ray leaves the cell that it is in.
float exit_distance(March ray) {
    return least((vec3(ray.cell + 1) - ray.origin) * ray.slowness);
}

ivec3 cell_of(March ray) {
    return ray.cell ^ ray.mirror;
}

Hit hit_of(March ray) {
    int mirrored = ray.axis == 0 ? ray.mirror.x : ray.axis == 1 ? ray.mirror.y : ray.mirror.z;
    return Hit(ray.distance, cell_of(ray), 2 * ray.axis - mirrored);
}
