// Reading the water at points, and its force on a solid. Each point is a cluster of its own.
#include "lib/reduce.cl"
#include "sph/pairs.cl"

typedef struct {
    float3 velocity;
    float water_fraction, wall_fraction;  // of the kernel
    float pressure;
} Reading;

kernel void sph_probe(PAIR_ARGUMENTS, global const float4 *wall_position_volume, global const float4 *places, uint count,
                      global Reading *readings) {
    const uint i = get_global_id(0);
    if (i >= count) return;
    const Cluster point = {i, 1};
    const Lanes3 weight = lanes_repeat(weight_at(&water, timer, places[i].xyz));
    const FluidSample fluid = sample_fluid(&grid, starts, &water, position_pressure, velocity_volume, point, places, weight, true);
    float wall_fraction = 0.0f;
    FOR_EACH_IN_WALLS(wall, point, places, wall_position_volume) wall_fraction += WENDLAND(wall.t) * wall.volume;
    readings[i].velocity = lane_of3(fluid.velocity, 0);
    readings[i].water_fraction = fluid.fraction;
    readings[i].wall_fraction = wall_fraction * water.peak;
    readings[i].pressure = fluid.pressure;
}

// Adds up the loads on the obstacle that is tagged `wanted`, and their moment about a point. An impulse counts as a force
// that has lasted for `dt`.
GROUP_KERNEL void sph_total_load(const Grid grid, global const float4 *wall_position_volume, global const WallLabel *labels,
                                 global const uint *order, uint wall_count, global const float4 *force_inertia,
                                 global const float4 *impulse, uint wanted, float3 about, float dt, global Accumulator *partials) {
    local Accumulator scratch[GROUP];
    Accumulator sums[6] = {NO_SUM, NO_SUM, NO_SUM, NO_SUM, NO_SUM, NO_SUM};
    FOR_MY_SHARE(i, wall_count) {
        const WallLabel label = labels[order[i]];
        const float share = label.tag == wanted ? 1.0f : label.sharer == wanted ? label.share : 0.0f;
        if (share == 0.0f) continue;
        const float3 force = share * (force_inertia[i].xyz + impulse[i].xyz / dt);
        const float3 moment = cross(grid_offset(&grid, about, wall_position_volume[i].xyz), force);
        const float terms[6] = {force.x, force.y, force.z, moment.x, moment.y, moment.z};
        for (int k = 0; k < 6; k++) sums[k] = compensated_add(sums[k], terms[k]);
    }
    for (int k = 0; k < 6; k++) reduce_put(partials, k, sums[k], false, scratch);
}
