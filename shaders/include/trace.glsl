// Finds the first solid cell along a ray.
#include "include/brickmap.glsl"
#include "include/march.glsl"

// Of all this pixel's rays, for the view of cost.
int steps_taken = 0;

#if BRICKMAP

// Each turn of the loop leaps 1, 2, 4, 8 or 16 cells, and keeps nothing from the last but the ray.
Hit trace(vec3 origin, vec3 direction) {
    March ray;
    bool going = enter(ray, origin, direction, max(kept_low, solid_low.xyz), min(kept_high, solid_high.xyz));
    while (going) {
        steps_taken++;
        int scale = empty_around(cell_of(ray));
        if (scale == SOLID) return hit_of(ray);
        going = advance(ray, scale);
    }
    return MISS;
}

#else

Hit trace(vec3 origin, vec3 direction) {
    March ray;
    for (bool going = enter(ray, origin, direction, kept_low, kept_high); going; going = advance(ray, 0)) {
        steps_taken++;
        if (fetch_type(cell_of(ray)) != 0u) return hit_of(ray);
    }
    return MISS;
}

#endif
