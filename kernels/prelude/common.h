// Marks the brick that holds a cell as changed.
#define touch_brick(volume, x_, y_, z_) volume##_stamps[brick_index(volume##_size, x_, y_, z_)] = volume##_version

int brick_index(ivec3 size, int x, int y, int z) {
    return (z / BRICK * ((size.y + BRICK - 1) / BRICK) + y / BRICK) * ((size.x + BRICK - 1) / BRICK) + x / BRICK;
}

int lowest_bit(uint bits) { return findMSB(bits & (0u - bits)); }

// Every kernel file defines this.
void run(PARAMS);
