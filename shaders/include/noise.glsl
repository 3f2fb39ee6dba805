// Patterns that are fixed in space.

// Its multiples, less their whole parts, spread evenly.
const float GOLDEN = 0.618034;

// Three numbers from 0 to 1.
vec3 random3(ivec3 cell) {
    uvec3 bits = uvec3(cell);
    uint x = bits.x * 0x8DA6B343u + bits.y * 0xD8163841u + bits.z * 0xCB1AB31Fu;
    x = (x ^ (x >> 15)) * 0x2C1B3C6Du;
    x = (x ^ (x >> 13)) * 0x297A2D39u;
    return vec3((uvec3(x) >> uvec3(2, 12, 22)) & 1023u) / 1023.0;
}

// Smooth, from 0 to 1, with features one unit across.
float value_noise(vec2 point) {
    ivec3 corner = ivec3(floor(point), 0);
    vec2 along = smoothstep(0.0, 1.0, fract(point));
    float near = mix(random3(corner).z, random3(corner + ivec3(1, 0, 0)).z, along.x);
    float far = mix(random3(corner + ivec3(0, 1, 0)).z, random3(corner + ivec3(1, 1, 0)).z, along.x);
    return mix(near, far, along.y);
}

// From -1 to 1. Depth shears a plane pattern, which varies on every face for half the cost of a solid one.
float fractal_noise(vec3 point) {
    vec2 sheared = point.xy + point.z * vec2(0.62, -0.79);
    float sum = 0.6 * value_noise(sheared) + 0.4 * value_noise(sheared * 2.7 + 17.0);
    return clamp(3.0 * (sum - 0.5), -1.0, 1.0);
}

// From -1 to 1: a tone for each Voronoi cell, darker at the seams. `planar` keeps the sites in the plane z = 0.
float voronoi(vec3 point, bool planar) {
    ivec3 corner = ivec3(floor(point - 0.5));
    float nearest = 9.0, second = 9.0, tone = 0.0;
    for (int i = 0; i < (planar ? 4 : 8); i++) {
        ivec3 site = corner + ivec3(i & 1, (i >> 1) & 1, i >> 2);
        vec3 luck = random3(site);
        vec3 offset = vec3(site) + 0.15 + 0.7 * luck - point;
        float away = length(planar ? vec3(offset.xy, 0.0) : offset);
        second = min(second, max(nearest, away));
        tone = away < nearest ? fract(7.0 * luck.x + luck.z) : tone;
        nearest = min(nearest, away);
    }
    return mix(-1.0, 1.3 * tone - 0.4, smoothstep(0.03, 0.16, second - nearest));
}
