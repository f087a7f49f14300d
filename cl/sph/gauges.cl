// Reading the water at points, and its force on a solid. Each point is a cluster of its own.
#include "lib/reduce.cl"
#include "sph/pairs.cl"

typedef struct {
    float water_fraction, wall_fraction;  // of the kernel
    float pressure;
} Reading;

kernel void sph_probe(const Grid grid, global const uint *starts, global const uint *wall_starts, const Water water,
                      global const Timer *timer, global const float4 *position_pressure, global const float4 *velocity_volume,
                      global const float4 *wall_position_volume, global const float4 *places, uint count,
                      global Reading *readings) {
    const uint i = get_global_id(0);
    if (i >= count) return;
    const Cluster point = {i, 1};
    const FluidSample fluid =
        sample_fluid(&grid, starts, &water, position_pressure, velocity_volume, point, places, lanes_repeat(weight_now(&water, timer)));
    float wall_fraction = 0.0f;
    FOR_EACH_PAIR(candidate, point, places, &grid, wall_starts, wall_position_volume, wall_position_volume) {
        const Neighbour wall = neighbour_of(candidate, &water);
        wall_fraction += WENDLAND(wall.t) * fabs(wall.volume);
    }
    readings[i].water_fraction = fluid.fraction;
    readings[i].wall_fraction = wall_fraction * water.peak;
    readings[i].pressure = fluid.pressure;
}

static inline void add_vector(Accumulator *sums, float3 v) {
    sums[0] = compensated_add(sums[0], v.x), sums[1] = compensated_add(sums[1], v.y), sums[2] = compensated_add(sums[2], v.z);
}

// The reaction to every push that the wall particles tagged `wanted` give, for each unit of a fluid
// particle's mass.
GROUP_KERNEL void sph_load(const Grid grid, global const uint *starts, const Water water,
                           global const float4 *position_pressure, global const float4 *velocity_volume,
                           global const float4 *wall_position_pressure, global const float4 *wall_velocity_volume,
                           global const uint *wall_tag, uint wall_count, uint wanted, global Accumulator *partials) {
    local Accumulator scratch[GROUP];
    Accumulator sums[3] = {NO_SUM, NO_SUM, NO_SUM};
    FOR_MY_SHARE(i, wall_count) {
        if (wall_tag[i] != wanted) continue;
        const Cluster wall = {i, 1};
        const Lanes3 velocity = lanes_repeat(wall_velocity_volume[i].xyz);
        const float pressure = pressure_in(wall_position_pressure[i]);
        Lanes3 force = lanes_zero();
        FOR_EACH_PAIR(candidate, wall, wall_position_pressure, &grid, starts, position_pressure, velocity_volume) {
            const Neighbour fluid = neighbour_of(candidate, &water);
            add_pair_force(&force, &water, fluid, wendland_slope(fluid.t) * fluid.volume, pressure, lanes_towards(velocity, fluid.velocity), NO_SLIP);
        }
        add_vector(sums, gradient_scale(&water) * volume_in(wall_velocity_volume[i]) * lane_of3(force, 0));
    }
    for (int axis = 0; axis < 3; axis++) reduce_put(partials, axis, sums[axis], false, scratch);
}

// The velocity that `stop_at_walls` took from the fluid, for the wall particles tagged `wanted`. Where
// a particle touches two solids, they share it by their weights in its kernel.
GROUP_KERNEL void sph_impact(const Grid grid, global const uint *wall_starts, const Water water,
                             global const Population *population, global const float4 *position_id,
                             global const float4 *stopped, global const float4 *wall_position_pressure,
                             global const float4 *wall_velocity_volume, global const uint *wall_tag, uint wanted,
                             global Accumulator *partials) {
    local Accumulator scratch[GROUP];
    Accumulator sums[3] = {NO_SUM, NO_SUM, NO_SUM};
    FOR_MY_SHARE(i, population->live) {
        const float3 p = position_id[i].xyz, lost_velocity = stopped[i].xyz;
        if (dot3(lost_velocity, lost_velocity) == 0.0f) continue;
        float own = 0.0f, all = FLT_MIN;
        FOR_EACH_CANDIDATE(j, &grid, wall_starts, p) {
            const float3 d = grid_offset(&grid, p, wall_position_pressure[j].xyz);
            const float t = at_least(1.0f - sqrt(dot3(d, d)) * water.inverse_reach, 0.0f);
            const float weight = WENDLAND(t) * fabs(volume_in(wall_velocity_volume[j]));
            all += weight, own += wall_tag[j] == wanted ? weight : 0.0f;
        }
        add_vector(sums, lost_velocity * (own / all));
    }
    for (int axis = 0; axis < 3; axis++) reduce_put(partials, axis, sums[axis], false, scratch);
}
