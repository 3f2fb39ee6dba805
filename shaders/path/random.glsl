// Numbers for one pixel's path. Each pair runs through the R2 sequence from sample to sample, which covers the
// square evenly, from a start and in an order that are its own.

uniform int sample_index;

uint random_state;

uint next_word() {
    random_state = random_state * 747796405u + 2891336453u;
    uint word = ((random_state >> ((random_state >> 28u) + 4u)) ^ random_state) * 277803737u;
    return (word >> 22u) ^ word;
}

void seed_path(ivec2 pixel) {
    random_state = uint(pixel.x) + 32768u * uint(pixel.y);
    random_state = next_word();
}

// From 0 up to 1.
vec2 draw2() {
    uint index = uint(sample_index) ^ (next_word() >> 16u);
    uvec2 words = uvec2(next_word(), next_word()) + index * uvec2(3242174889u, 2447445414u);
    return vec2(words >> 8u) / 16777216.0;
}

vec2 in_disc(vec2 draw) {
    float angle = 6.2831853 * draw.x;
    return sqrt(draw.y) * vec2(cos(angle), sin(angle));
}

vec3 on_sphere(vec2 draw) {
    float height = 1.0 - 2.0 * draw.y;
    return vec3(in_disc(vec2(draw.x, 1.0 - height * height)), height).xzy;
}
