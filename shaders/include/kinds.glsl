// What each type is to a ray.

// A column for each type, written by `Looks`. The rows are:
//   0, 1  its colour and its shaded colour, in sRGB
//   2     its texture, roughness, glow and translucency
//   3     its `Nature`
//   4, 5  its `Medium`, whose scattering is negative if no light gets through
uniform sampler2D looks;

struct Nature {
    int kind;
    float emission;
    bool liquid, part_filled;
};

// The inside of a clear body or of a leaf. Rates are for each cell that a ray travels.
struct Medium {
    vec3 absorption, colour;
    float scattering, thickness;
};

vec4 look_row(uint type, int row) {
    return texelFetch(looks, ivec2(type, row), 0);
}

Nature nature_of(uint type) {
    vec4 row = look_row(type, 3);
    return Nature(int(row.x), row.y, row.z > 0.0, row.w > 0.0);
}

Medium medium_of(uint type) {
    vec4 first = look_row(type, 4), second = look_row(type, 5);
    return Medium(first.rgb, second.rgb, first.a, second.a);
}
