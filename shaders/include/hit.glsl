// Where a ray ends.

const float NOWHERE = 1e30;

struct Hit {
    float distance;  // NOWHERE for a miss
    ivec3 cell;
    int face;  // 0 to 5: -x, +x, -y, +y, -z, +z
};
const Hit MISS = Hit(NOWHERE, ivec3(0), -1);

ivec3 face_normal(int face) {
    return ivec3(equal(ivec3(face >> 1), ivec3(0, 1, 2))) * ((face & 1) * 2 - 1);
}

float least(vec3 v) {
    return min(v.x, min(v.y, v.z));
}

float greatest(vec3 v) {
    return max(v.x, max(v.y, v.z));
}

// The ground is the top of the layer of cells below the world. From beneath, it is not there.
Hit hit_ground(vec3 origin, vec3 direction) {
    if (origin.y <= 0.0 || direction.y > -1e-5) return MISS;
    float distance = -origin.y / direction.y;
    vec2 point = clamp(origin.xz + distance * direction.xz, -1e6, 1e6);
    return Hit(distance, ivec3(floor(point.x), -1, floor(point.y)), 3);
}
