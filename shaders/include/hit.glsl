// Where a ray ends, and a little geometry that all shaders share.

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

bool in_box(ivec3 cell, ivec3 low, ivec3 high) {
    return all(greaterThanEqual(cell, low)) && all(lessThan(cell, high));
}
