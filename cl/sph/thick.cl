// Viscosity that is too strong for one explicit step. The acceleration is smoothed by a Legendre polynomial of the viscous
// operator, as in the super-time-stepping of Meyer, Balsara and Aslam (MNRAS 422, 2012). With s stages, a sub-interval can be
// s (s + 1) / 2 times as long, and steady flows, free fall and rigid turning are left exactly as they were.
#include "sph/pairs.cl"

// `gain` is 2 / (s (s + 1)).
kernel void sph_first_stage(global const Population *population, global const float4 *velocity_volume, global const float4 *rates,
                            float gain, global float4 *latest, global float4 *older) {
    const uint i = get_global_id(0);
    if (i < population->live) latest[i] = (float4)(gain * rates[i].xyz, volume_in(velocity_volume[i])), older[i] = latest[i] * (float4)(0.0f, 0.0f, 0.0f, 1.0f);
}

ALWAYS_INLINE void add_drag(Lanes3 *sum, Neighbour other, Lanes3 relative) {
    const Lanes weight = wendland_slope(other.t) * other.volume;
    if (CENTRAL_VISCOSITY) lanes_accumulate(sum, weight * lanes_divide(lanes_dot(relative, other.offset), other.r2), other.offset);
    else lanes_accumulate(sum, weight, relative);
}

// Replaces the stage before the `latest` by the next, which has this `number`.
CLUSTER_KERNEL void sph_next_stage(PAIR_ARGUMENTS, global const float4 *restrict rates, float gain, float longest_dt, float number,
                                   global const float4 *restrict latest, global float4 *restrict older) {
    DECLARE_CLUSTER(cluster, population->live);
    const Lanes3 own = cluster_load(cluster, latest).vector;
    Lanes3 drag = lanes_zero();
    FOR_EACH_IN_FLUID(other, cluster, position_pressure, latest) add_drag(&drag, other, lanes_towards(own, other.velocity));
#if NO_SLIP
    Lanes3 mirrored = lanes_zero();
    lanes_accumulate(&mirrored, (Lanes)(-2.0f), own);
    FOR_EACH_IN_WALLS(wall, cluster, position_pressure, wall_velocity_volume) add_drag(&drag, wall, mirrored);
#endif
    drag = cluster_total3(cluster, drag);
    FOR_MY_MEMBERS(k, cluster) {
        const uint i = cluster.first + k;
        const float3 change = 2.0f * longest_dt * water.laminar_viscosity * gradient_scale(&water) * volume_in(latest[i]) * lane_of3(drag, k);
        const float3 next = ((2.0f * number - 1.0f) * (latest[i].xyz + gain * (rates[i].xyz + change)) - (number - 1.0f) * older[i].xyz) / number;
        older[i] = (float4)(next, volume_in(latest[i]));
    }
}

// The half of the kick that `sph_forces` has left undone.
kernel void sph_thick_kick(global const Timer *timer, global const Population *population, global const float4 *position_id,
                           global const float4 *latest, global float4 *velocity_strain, global float4 *rates) {
    const uint i = get_global_id(0);
    if (i >= population->live || is_lost(position_id[i].xyz)) return;
    rates[i] = (float4)(latest[i].xyz, rates[i].w);
    velocity_strain[i] += (float4)(0.5f * timer->dt * latest[i].xyz, 0.0f);
}
