// The walls' side of the boundary condition. The host's flags are as in `forces.cl`.
#include "sph/pairs.cl"

// Each wall particle takes the pressure of the fluid near it. At a no-slip wall it also takes a ghost velocity, chosen
// so that the mean of that and the fluid's velocity is the wall's own.
CLUSTER_KERNEL void sph_walls(const Grid grid, global const uint *restrict starts, const Water water,
                              global const Timer *restrict timer, global const float4 *restrict position_pressure,
                              global const float4 *restrict velocity_volume, global const float4 *restrict wall_position_volume,
                              global const float4 *restrict wall_acceleration, uint wall_count,
                              global float4 *restrict wall_position_pressure, global float4 *restrict wall_velocity_volume,
                              global float4 *restrict wall_ghost_volume) {
    DECLARE_CLUSTER(cluster, wall_count);
    Lanes3 weight = weights_at(&water, timer, cluster_load(cluster, wall_position_volume).vector);
    if (MOVING) lanes_accumulate(&weight, (Lanes)(-1.0f), cluster_load(cluster, wall_acceleration).vector);
    const FluidSample fluid = sample_fluid(&grid, starts, &water, position_pressure, velocity_volume, cluster, wall_position_volume, weight, NO_SLIP);
    FOR_MY_MEMBERS(k, cluster) {
        const uint i = cluster.first + k;
        const float3 position = wall_position_volume[i].xyz, own = MOVING ? wall_velocity_volume[i].xyz : (float3)(0.0f);
        // Where there is air, walls do not pull, or water would hang from them. A dry wall does cancel the push that the
        // water's own pressure would give it, or a light body would hover.
        const float least = FULL ? -0.1f * water.sound_speed * water.sound_speed : DELTA_PLUS ? -at_least(lane_of(fluid.mean_pressure, k), 0.0f) : 0.0f;
        const float pressure = at_least(lane_of(fluid.pressure, k), least);
        const float volume = volume_in(wall_position_volume[i]) * (pressure != 0.0f ? tait_volume(pressure, water.sound_speed) : 1.0f);
        const float3 sliding = position.z > water.tank_high.z ? water.lid_velocity : (float3)(0.0f);
        wall_position_pressure[i] = (float4)(position, pressure);
        wall_velocity_volume[i] = (float4)(own, volume);
        if (NO_SLIP) wall_ghost_volume[i] = (float4)(2.0f * (own + sliding) - lane_of3(fluid.velocity, k), volume);
    }
}

// The viscous force of walls that do not slip. As a third search within `sph_forces`, it would take a CPU's compiler hours.
CLUSTER_KERNEL void sph_wall_viscosity(PAIR_ARGUMENTS, global float4 *restrict wall_viscosity) {
    DECLARE_CLUSTER(cluster, population->live);
    const Lanes3 velocity = cluster_load(cluster, velocity_volume).vector;
    Lanes3 force = lanes_zero();
    FOR_EACH_IN_WALLS(wall, cluster, position_pressure, wall_ghost_volume)
        add_pair_force(&force, &water, wall, wendland_slope(wall.t) * wall.volume, (Lanes)(0.0f), lanes_towards(velocity, wall.velocity));
    force = cluster_total3(cluster, force);
    FOR_MY_MEMBERS(k, cluster) wall_viscosity[cluster.first + k] = (float4)(lane_of3(force, k), 0.0f);
}
