// What is read from a flock: points and sums.
#include "boids/flock.cl"
#include "lib/canvas.cl"
#include "lib/reduce.cl"

// How many boids have lower ids than this, given the `count` ids that have been `removed`, in order.
static inline uint rank_of(uint id, global const uint *removed, uint count) {
    uint below = 0;
    while (below < count) {
        const uint middle = (below + count) / 2;
        if (removed[middle] < id) below = middle + 1;
        else count = middle;
    }
    return id - below;
}

// The predators' points come after the boids'.
kernel void boids_paint(CANVAS_ARGUMENTS, global const float4 *position, global const float4 *velocity,
                        global const float4 *predator_position, global const float4 *predator_velocity,
                        float predator_size, global const uint *removed, uint removed_count) {
    const uint i = get_global_id(0), boids = painting.count - PREDATORS;
    if (i >= painting.count) return;
    if (i >= boids) {
        paint(CANVAS, i, predator_position[i - boids].xyz, predator_velocity[i - boids].xyz, 0.0f, predator_size, 1.0f);
        tint(marks, i, (float3)(0.9f, 0.15f, 0.1f));
        return;
    }
    const float4 v = velocity[i];
    const float value = painting.quantity == 0   ? degrees(atan2(FLAT ? v.z : v.y, v.x))
                        : painting.quantity == 1 ? sqrt(dot3(v.xyz, v.xyz))
                                              : v.w;
    const uint point = painting.by_id ? rank_of(as_uint(position[i].w), removed, removed_count) : i;
    paint(CANVAS, point, position[i].xyz, v.xyz, value, 1.0f, 1.0f);
}

// Everyone within the radius, seen or not.
CLUSTER_KERNEL void boids_count(const Grid grid, global const uint *starts, const Rules rules,
                                global const float4 *sorted_position, global float *neighbours) {
    DECLARE_CLUSTER(cluster, rules.count);
    Lanes count = 0.0f;
    FOR_EACH_PAIR(other, cluster, sorted_position, &grid, starts, sorted_position, sorted_position)
        count += separation_of(other, &rules).is_near ? (Lanes)(1.0f) : (Lanes)(0.0f);
    count = cluster_total(cluster, count);
    FOR_MY_MEMBERS(k, cluster) neighbours[cluster.first + k] = lane_of(count, k) - 1.0f;
}

// Sums of positions or, in a periodic domain, of the sines and cosines of their phases.
GROUP_KERNEL void boids_centre(const Grid grid, global const float4 *position, uint count, global Accumulator *partials) {
    local Accumulator scratch[GROUP];
    Accumulator sums[6] = {NO_SUM, NO_SUM, NO_SUM, NO_SUM, NO_SUM, NO_SUM};
    FOR_MY_SHARE(i, count) {
        const float3 phase = 2.0f * position[i].xyz * grid.inverse_period.xyz, c = cospi(phase);
        const float3 s = BOUNDARY == PERIODIC ? sinpi(phase) : position[i].xyz;
        const float terms[6] = {s.x, s.y, s.z, c.x, c.y, c.z};
        for (int k = 0; k < 6; k++) sums[k] = compensated_add(sums[k], terms[k]);
    }
    for (int k = 0; k < 6; k++) reduce_put(partials, k, sums[k], false, scratch);
}

GROUP_KERNEL void boids_measure(const Grid grid, global const float4 *position, global const float4 *velocity,
                                global const float *neighbours, global const uchar *roles, uint count, float4 centre, global Accumulator *partials) {
    local Accumulator scratch[GROUP];
    Accumulator sums[8] = {NO_SUM, NO_SUM, NO_SUM, NO_SUM, NO_SUM, NO_SUM, NO_SUM, NO_SUM};
    FOR_MY_SHARE(i, count) {
        if (DIVIDED && roles[i] == ROLE_HALO) continue;
        const float3 v = velocity[i].xyz, heading = unit_or(v, (float3)(0.0f));
        const float3 round = cross(unit_or(grid_offset(&grid, centre.xyz, position[i].xyz), (float3)(0.0f)), heading);
        const float terms[8] = {heading.x, heading.y, heading.z, round.x, round.y, round.z, sqrt(dot3(v, v)), neighbours[i]};
        for (int k = 0; k < 8; k++) sums[k] = compensated_add(sums[k], terms[k]);
    }
    for (int k = 0; k < 8; k++) reduce_put(partials, k, sums[k], false, scratch);
}

// The neighbours that the boids last lined up with. A boid costs about as much again as it would with `usual` of them.
GROUP_KERNEL void boids_work(global const float4 *velocity, uint count, float usual, global Accumulator *partials) {
    local Accumulator scratch[GROUP];
    Accumulator sum = NO_SUM;
    FOR_MY_SHARE(i, count) sum = compensated_add(sum, usual + velocity[i].w);
    reduce_put(partials, 0, sum, false, scratch);
}
