"""The one source of randomness. `kernels/hash.h` is its twin, and stored worlds depend on both."""

from typing import Any


def hash_pair(a: Any, b: Any) -> Any:
    """32 well-mixed bits from two non-negative 32-bit numbers: ints, or int64 or uint64 arrays."""
    x = (a * 0x2C1B3C6D + b * 0x297A2D39 + 0x68E31DA4) & 0xFFFFFFFF
    x = ((x ^ (x >> 16)) * 0x21F0AAAD) & 0xFFFFFFFF
    x = ((x ^ (x >> 15)) * 0x735A2D97) & 0xFFFFFFFF
    return x ^ (x >> 15)
