// Interpolation between the cell `at` and the next on each axis.

// The weights of Lagrange's cubic through the points at -1, 0, 1 and 2.
vec4 spline(float t) {
    float inner = (t + 1.0f) * (2.0f - t) * 0.5f, outer = t * (t - 1.0f) * (1.0f / 6.0f);
    return vec4(outer * (2.0f - t), inner * (1.0f - t), inner * t, outer * (t + 1.0f));
}

// It is kept within the middle four values, so it never overshoots.
float bicubic(vec4 a, vec4 b, vec4 c, vec4 d, float tx, float tz) {
    vec4 wx = spline(tx);
    float total = dot(spline(tz), vec4(dot(wx, a), dot(wx, b), dot(wx, c), dot(wx, d)));
    return clamp(total, min(min(b.y, b.z), min(c.y, c.z)), max(max(b.y, b.z), max(c.y, c.z)));
}

#define row_of(field, at) vec4(field[(at) - 1], field[at], field[(at) + 1], field[(at) + 2])
#define cubic(field, at, tx, tz) bicubic(row_of(field, (at) - STRIDE), row_of(field, at), \
                                         row_of(field, (at) + STRIDE), row_of(field, (at) + 2 * STRIDE), tx, tz)
