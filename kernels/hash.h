// The twin of voxca/compute/hashing.py.
uint hash_pair(uint a, uint b) {
    uint x = a * 0x2C1B3C6Du + b * 0x297A2D39u + 0x68E31DA4u;
    x = (x ^ (x >> 16)) * 0x21F0AAADu;
    x = (x ^ (x >> 15)) * 0x735A2D97u;
    return x ^ (x >> 15);
}
