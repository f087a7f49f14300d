// Sorting particles into the neighbour grid's cells. Within a cell they keep their order.
#include "lib/grid.cl"
#include "lib/population.cl"
#include "lib/scan.cl"

// A counting sort. Atomics give each particle some place in its cell, and each then finds its true one
// by counting the cell's lower indices, which costs less than searching that cell will.

// Particles that are in no cell come last. They are filed by index in extra cells of this many, so that
// they are never crowded.
#define EXTRA_CELL 16

kernel void grid_count(const Grid grid, global const float4 *position, global const Population *population, uint capacity,
                       global uint *keys, global uint *counts, global uint *arrivals) {
    const uint i = get_global_id(0);
    if (i >= capacity) return;
    const uint cell = i < population->live ? grid_key(&grid, position[i].xyz) : grid.cells.w;
    keys[i] = cell < grid.cells.w ? cell : cell + i / EXTRA_CELL;
    arrivals[i] = atomic_inc(counts + keys[i]);
}

static inline uint sum_of_eight(uint8 v) { return v.s0 + v.s1 + v.s2 + v.s3 + v.s4 + v.s5 + v.s6 + v.s7; }

GROUP_KERNEL void grid_total(global const uint8 *counts, uint eights, global uint *totals) {
    local uint scratch[GROUP];
    uint sum = 0;
    FOR_MY_SHARE(k, eights) sum += sum_of_eight(counts[k]);
    sum = group_scan(sum, scratch).y;
    if (get_local_id(0) == 0) totals[get_group_id(0)] = sum;
}

// Finds where each cell starts. In a small table, a group adds up the earlier counts for itself, which
// costs less than launching `grid_total`.
GROUP_KERNEL void grid_scan(global const uint8 *counts, uint eights, uint has_totals, global const uint *totals,
                            global uint8 *starts) {
    local uint scratch[GROUP];
    const uint2 chunk = my_chunk(eights);
    uint before = 0;
    if (has_totals) for (uint other = get_local_id(0); other < get_group_id(0); other += GROUP) before += totals[other];
    else for (uint k = get_local_id(0); k < chunk.x; k += GROUP) before += sum_of_eight(counts[k]);
    before = group_scan(before, scratch).y;
    for (uint tile = chunk.x; tile < chunk.y; tile += GROUP) {
        const uint k = tile + get_local_id(0);
        const uint8 own = k < chunk.y ? counts[k] : (uint8)(0);
        uint8 sums = own + (uint8)(0, own.s0123, own.s456);
        sums += (uint8)(0, 0, sums.s0123, sums.s45);
        sums += (uint8)((uint4)(0), sums.s0123);
        const uint2 others = group_scan(sums.s7, scratch);
        if (k < chunk.y) starts[k] = before + others.x + sums - own;
        before += others.y;
    }
}

// It also clears the counts for the next sort.
kernel void grid_scatter(global const uint *keys, global const uint *arrivals, uint capacity, global const uint *starts,
                         global uint *counts, global uint *unranked) {
    const uint i = get_global_id(0);
    if (i >= capacity) return;
    unranked[starts[keys[i]] + arrivals[i]] = i;
    if (arrivals[i] == 0) counts[keys[i]] = 0;
}

kernel void grid_rank(global const uint *keys, global const uint *unranked, uint capacity, global const uint *starts,
                      global uint *order) {
    const uint i = get_global_id(0);
    if (i >= capacity) return;
    const uint first = starts[keys[i]], end = starts[keys[i] + 1];
    uint place = first;
    for (uint k = first; k < end; k++) place += unranked[k] < i;
    order[place] = i;
}

// The kernels that run before and after a radix sort, which is slower but costs the same however the particles are
// spread.

kernel void grid_keys(const Grid grid, global const float4 *position, global const Population *population,
                      uint capacity, global uint *keys) {
    const uint i = get_global_id(0);
    if (i < capacity) keys[i] = i < population->live ? grid_key(&grid, position[i].xyz) : grid.cells.w;
}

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
