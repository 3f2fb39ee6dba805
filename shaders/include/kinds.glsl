// What each type is to a ray.

// A column for each type, written by `Looks`. The rows are:
//   0, 1  its colour and its shaded colour, in sRGB
//   2     its `Finish`
//   3     its `Nature`
//   4, 5  its `Medium`, whose scattering is negative if no light gets through
uniform sampler2D looks;

struct Finish {
    int pattern;  // its texture
    float roughness, glow, translucency;
};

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

// In sRGB. `shade` is from 0 to 1.
vec3 colour_of(uint type, float shade) {
    return mix(look_row(type, 0).rgb, look_row(type, 1).rgb, shade);
}

Finish finish_of(uint type) {
    vec4 row = look_row(type, 2);
    return Finish(int(row.x), row.y, row.z, row.w);
}

Nature nature_of(uint type) {
    vec4 row = look_row(type, 3);
    return Nature(int(row.x), row.y, row.z > 0.0, row.w > 0.0);
}

Medium medium_of(uint type) {
    vec4 first = look_row(type, 4), second = look_row(type, 5);
    return Medium(first.rgb, second.rgb, first.a, second.a);
}

// How much light a cell of gas stops.
float gas_density(uint type, float shade) {
    return medium_of(type).scattering * mix(1.0, THINNEST_GAS, shade);
}
