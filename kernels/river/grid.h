// Fields are row-major, with PAD cells of bank round the `grid`. voxca/automata/river/water/boundary.py gives the weights.
#pragma scalar ivec2 grid

#define STRIDE (grid.x + 2 * PAD)
#define outside(id) ((id).x >= grid.x || (id).y >= grid.y)
#define index_of(id) (((id).y + PAD) * STRIDE + (id).x + PAD)
#define is_flowing(cell) ((cell) >= WATER && (cell) < SOURCE)

// At the centre of a cell.
#define curl_at(i) (0.25f * (((v[(i) + 1] + v[(i) + STRIDE + 1]) - (v[(i) - 1] + v[(i) + STRIDE - 1])) \
                           - ((u[(i) + STRIDE] + u[(i) + STRIDE + 1]) - (u[(i) - STRIDE] + u[(i) - STRIDE + 1]))))

float magnitude(float value) { return max(value, -value); }
float flushed(float value) { return magnitude(value) > TRACE ? value : 0.0f; }
float limited(float speed) { return clamp(speed, -TOP_SPEED, TOP_SPEED); }
