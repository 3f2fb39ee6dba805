// The arithmetic of a row of 16 cells. voxca/automata/growth/tables.py describes the table of the rule.
#pragma readonly ivec4 rule

#define as_number(bits) uintBitsToFloat(uint(bits))
#define weight_of(tap) as_number(rule[4 * (tap) + 1].x)

#if UNPACK == 0
#define unpack(word) vec4(float((word) & 255u), float((word) >> 8 & 255u), float((word) >> 16 & 255u), float((word) >> 24))
#else
// A byte is put where a float's bits are worth 1 to 128, which is quicker on a GPU than converting it.
#pragma scalar uvec2 exponents
#if UNPACK == 1
#define EXPONENTS uvec2(0x4B000000u, 0x47000000u)
#else
#define EXPONENTS exponents
#endif
#define unpack(word) unpack_by(word, EXPONENTS)
vec4 unpack_by(uint word, uvec2 powers) {
    uint high = word >> 16;
    precise vec4 cells = vec4(
        uintBitsToFloat((word & 0xFFu) | powers.x), uintBitsToFloat((word & 0xFF00u) | powers.y),
        uintBitsToFloat((high & 0xFFu) | powers.x), uintBitsToFloat((high & 0xFF00u) | powers.y)
    ) - vec4(8388608.0f, 32768.0f, 8388608.0f, 32768.0f);
    return cells;
}
#endif

uint pack(vec4 sums) {
    uvec4 cells = to_uvec4(clamp(sums, 0.0f, 255.0f));
    return cells.x | cells.y << 8 | cells.z << 16 | cells.w << 24;
}

// The 16 bytes that start `shift` bytes into the first of two rows.
uvec4 straddle(uvec4 first, uvec4 second, int shift) {
    if (shift >= 8) {
        first = uvec4(first.zw, second.xy);
        second = second.zwzw;
    }
    if ((shift & 4) != 0) {
        first = uvec4(first.yzw, second.x);
        second = second.yyyy;
    }
    uint bits = uint(shift & 3) * 8u;
    return bits == 0u ? first : first >> bits | uvec4(first.yzw, second.x) << (32u - bits);
}

// 1 for each number from `low` to `high`, and 0 for the others.
vec4 between(vec4 numbers, int low, int high) {
    return step(float(low), numbers) * step(float(-high), -numbers);
}

// The terms of four cells for a tap with a window or a gate. `tested` holds what the window tests.
vec4 gated_terms(PARAMS, int tap, uint word, uint tested) {
    ivec4 window = rule[4 * tap + 1], gate = rule[4 * tap + 2], rhythm = rule[4 * tap + 3];
    vec4 cells = unpack(word);
    uvec4 values = uvec4(word, word >> 8, word >> 16, word >> 24);
    vec4 beats = to_vec4((values * uint(gate.w) + uint(rhythm.x)) & 255u);
    precise vec4 terms = as_number(window.x) * cells + as_number(gate.x);
    return terms * (between(unpack(tested), window.z, window.w - 1) * between(cells, gate.y, gate.z) * between(beats, 0, rhythm.y - 1));
}
