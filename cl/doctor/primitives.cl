// Kernels that lay bare what the library's functions return, for `motes doctor` to check.
#include "lib/grid.cl"
#include "lib/random.cl"
#include "lib/reduce.cl"

kernel void probe_random(uint2 seed, uint count, global uint4 *bits, global float4 *uniform) {
    const uint i = get_global_id(0);
    if (i >= count) return;
    bits[i] = random_bits((uint4)(i, ~i, 7 * i, 3), seed);
    uniform[i] = random_uniform((uint4)(i, ~i, 7 * i, 3), seed);
}

GROUP_KERNEL void probe_reduce(global const float *values, uint count, global Accumulator *partials) {
    local Accumulator scratch[GROUP];
    Accumulator sum = NO_SUM, most = NO_MAX;
    FOR_MY_SHARE(i, count) {
        sum = compensated_add(sum, values[i]);
        most = running_max(most, values[i]);
    }
    reduce_put(partials, 0, sum, false, scratch);
    reduce_put(partials, 1, most, true, scratch);
}

// For each particle: how many are within the radius, and the sum of their indices' squares.
kernel void probe_grid(const Grid grid, global const uint *starts, global const uint *order,
                       global const float4 *position, uint count, float radius2, global uint2 *found) {
    const uint i = get_global_id(0);
    if (i >= count) return;
    const float3 p = position[i].xyz;
    uint2 sums = 0;
    FOR_EACH_CANDIDATE(j, &grid, starts, p) {
        const float3 d = grid_offset(&grid, p, position[order[j]].xyz);
        if (dot3(d, d) < radius2) sums += (uint2)(1, order[j] * order[j]);
    }
    found[i] = sums;
}
