// The neighbour grid for users' kernels. docs/reference/kernels.md describes it, and it must not change.
#include "lib/grid.cl"

// A kernel that has these among its arguments gets a grid that is built from `position` just before it runs.
#define NEIGHBOURS const Grid neighbour_grid, global const uint *neighbour_starts, global const uint *neighbour_order

// The vector from one point to another or, in a periodic box, to its nearest image.
#define NEIGHBOUR_OFFSET(from, to) grid_offset(&neighbour_grid, from, to)

static inline bool neighbour_is_near(const Grid *grid, float3 d) { return dot3(d, d) < grid->width.w; }

// Runs a statement once for each particle j within the radius of the point p, in a fixed order.
#define FOR_EACH_NEIGHBOUR(j, position, p)                                                    \
    FOR_EACH_CANDIDATE(j##_place, &neighbour_grid, neighbour_starts, p)                       \
        for (uint j = neighbour_order[j##_place], j##_once = 1; j##_once; j##_once = 0)       \
            if (neighbour_is_near(&neighbour_grid, NEIGHBOUR_OFFSET(p, position[j].xyz)))
