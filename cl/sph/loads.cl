// The force of the fluid on each wall particle, divided by a fluid particle's mass.
#include "sph/pairs.cl"

// `force_inertia` gets the force, and then the added mass: how strongly that force opposes the wall's own acceleration.
// `impulse` gets the momentum of the particles that the wall has stopped. `stopped` is the velocity that each of those
// lost, divided by the fraction of its kernel that walls fill, in the same order as `position_pressure`. Unless
// `for_all`, only the walls that the water moves get a load.
CLUSTER_KERNEL void sph_loads(PAIR_ARGUMENTS, global const float4 *restrict stopped, global const float4 *restrict wall_acceleration,
                              uint wall_count, uint for_all, global float4 *restrict force_inertia, global float4 *restrict impulse) {
    DECLARE_CLUSTER(candidates, wall_count);
    bool is_wanted = for_all;
    for (uint k = 0; k < candidates.size; k++) is_wanted |= wall_acceleration[candidates.first + k].w > 0.0f;
    // Other devices' warps must all reach each barrier.
    if (FOR_NVIDIA && !is_wanted) return;
    Cluster cluster = candidates;
    cluster.size = is_wanted ? cluster.size : 0;

    const Lanes pressure = cluster_load(cluster, wall_position_pressure).scalar;
    Lanes3 force = lanes_zero(), caught = lanes_zero(), ghost = lanes_zero();
    if (NO_SLIP) ghost = cluster_load(cluster, wall_ghost_volume).vector;
    Lanes inertia = 0.0f;
    FOR_EACH_IN_FLUID(fluid, cluster, wall_position_pressure, velocity_volume) {
        const Lanes weight = wendland_slope(fluid.t) * fluid.volume;
        if (NO_SLIP) add_pair_force(&force, &water, fluid, weight, pressure + fluid.pressure, lanes_towards(ghost, fluid.velocity));
        else lanes_accumulate(&force, -weight * (pressure + fluid.pressure), fluid.offset);
        inertia += weight * (fluid.r2 + (NO_SLIP ? 2.0f * water.laminar_viscosity * timer->dt : 0.0f));
    }
    FOR_EACH_IN_FLUID(fluid, cluster, wall_position_pressure, stopped) lanes_accumulate(&caught, WENDLAND(fluid.t), lanes_repeat(fluid.velocity));
    force = cluster_total3(cluster, force), caught = cluster_total3(cluster, caught), inertia = cluster_total(cluster, inertia);
    FOR_MY_MEMBERS(k, cluster) {
        const uint i = cluster.first + k;
        const float volume = volume_in(wall_velocity_volume[i]);
        force_inertia[i] = gradient_scale(&water) * volume * (float4)(lane_of3(force, k), lane_of(inertia, k));
        impulse[i] = (float4)(water.peak * volume * lane_of3(caught, k), 0.0f);
    }
}
