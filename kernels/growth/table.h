// For each brick, side and slab: its page, and a mask of its non-zero channels. A step reads one side
// and writes the other, so a brick can leave the shared page while its neighbours still read that.
#pragma buffer uvec2 table
#define ENTRY(brick, table_side, slab) table[((brick) * 2 + (table_side)) * SLABS + (slab)]

// The bricks to work on, each with the page to write.
#pragma readonly ivec2 jobs
