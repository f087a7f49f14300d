// The two ends of building a neighbour grid. The sort runs between them.
#include "lib/grid.cl"
#include "lib/population.cl"

kernel void grid_keys(const Grid grid, global const float4 *position, global const Population *population,
                      uint capacity, global uint *keys) {
    const uint i = get_global_id(0);
    if (i < capacity) keys[i] = i < population->live ? grid_key(&grid, position[i].xyz) : grid.cells.w;
}

// Where each cell's particles start. Searching costs the same however they are spread.
kernel void grid_starts(global const uint *keys, uint count, uint cells, global uint *starts) {
    const uint cell = get_global_id(0);
    if (cell > cells) return;
    uint low = 0, size = count;
    while (size > 1) {
        const uint step = size / 2;
        low += keys[low + step - 1] < cell ? step : 0;
        size -= step;
    }
    starts[cell] = low + (size == 1 && keys[low] < cell);
}
