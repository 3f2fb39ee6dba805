// The arithmetic of a row of 16 cells. voxca/automata/growth/tables.py describes the table of the rule.
#pragma readonly ivec4 rule
#include "store/rows.h"

#define as_number(bits) uintBitsToFloat(uint(bits))
#define weight_of(tap) as_number(rule[4 * (tap) + 1].x)

// NVIDIA's OpenGL makes one instruction of this, and three of a shift and a mask.
#define byte_in(word, n) float(bitfieldExtract(word, 8 * (n), 8))

vec4 unpack(uint word) { return vec4(byte_in(word, 0), byte_in(word, 1), byte_in(word, 2), byte_in(word, 3)); }

uint pack(vec4 sums) {
    uvec4 cells = to_uvec4(clamp(sums, 0.0f, 255.0f));
    return ((cells.w * 256u + cells.z) * 256u + cells.y) * 256u + cells.x;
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

// 255 in each byte that is from `low` to `high`.
uvec4 between(uvec4 row, int low, int high) {
    if (low > high) return uvec4(0u);
    // Less `low`, and plus the count of the values outside the range, such a byte does not carry.
    uint lows = uint(low) * EACH_BYTE, outside = uint(255 - (high - low)) * EACH_BYTE;
    uvec4 above = ((row | HIGH_BITS) - (lows & ~HIGH_BITS)) ^ ((row ^ ~lows) & HIGH_BITS);
    uvec4 low_sums = (above & ~HIGH_BITS) + (outside & ~HIGH_BITS);
    return ((~((above & outside) | ((above | outside) & low_sums)) & HIGH_BITS) >> 7) * 255u;
}

// Clears the cells of a row that a tap's gate does not admit.
uvec4 gated(uvec4 row, ivec4 gate, ivec4 rhythm) {
    if (gate.y > 1 || gate.z < 255) row &= between(row, gate.y, gate.z);
    if (rhythm.y < LUCK_LEVELS) {
        uint stride = uint(gate.w & 255), phase = uint(rhythm.x & 255) * 0x00010001u;
        uvec4 even = (row & 0x00FF00FFu) * stride + phase, odd = (row >> 8 & 0x00FF00FFu) * stride + phase;
        row &= between((even & 0x00FF00FFu) | (odd << 8 & 0xFF00FF00u), 0, rhythm.y - 1);
    }
    return row;
}
