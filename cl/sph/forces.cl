// The sums over neighbours. They read copies of the fluid and of the walls that are in the grid's order.
#include "sph/pairs.cl"

// A wall particle takes the pressure of the fluid near it, and the velocity that makes their mean its
// own.
CLUSTER_KERNEL void sph_walls(const Grid grid, global const uint *restrict starts, const Water water,
                              global const Timer *restrict timer, global const float4 *restrict position_pressure,
                              global const float4 *restrict velocity_volume, global const float4 *restrict wall_position_volume,
                              uint wall_count,
                              global float4 *restrict wall_position_pressure, global float4 *restrict wall_velocity_volume) {
    DECLARE_CLUSTER(cluster, wall_count);
    Lanes3 weight = lanes_repeat(weight_now(&water, timer));
    if (PADDLE) weight.x -= cluster_load(cluster, wall_position_volume).scalar < 0.0f ? (Lanes)(timer->paddle_acceleration) : (Lanes)(0.0f);
    const FluidSample fluid = sample_fluid(&grid, starts, &water, position_pressure, velocity_volume, cluster, wall_position_volume, weight);
    FOR_MY_MEMBERS(k, cluster) {
        const uint i = cluster.first + k;
        // Walls do not pull, or water would hang from them.
        const float pressure = at_least(lane_of(fluid.pressure, k), 0.0f), at_rest = volume_in(wall_position_volume[i]);
        const float volume = pressure > 0.0f ? at_rest * tait_volume(pressure, water.sound_speed) : at_rest;
        const float3 own = (float3)(at_rest < 0.0f ? timer->paddle_speed : 0.0f, 0.0f, 0.0f);
        wall_position_pressure[i] = (float4)(wall_position_volume[i].xyz, pressure);
        wall_velocity_volume[i] = (float4)(2.0f * own - lane_of3(fluid.velocity, k), volume);
    }
}

// The members of a cluster of the fluid.
typedef struct {
    Lanes3 velocity;
    Lanes pressure, volume;
} Particles;

// Their sums over their neighbours. Those over the kernel's gradient lack `gradient_scale`.
typedef struct {
    Lanes3 force;
    Lanes inflow;     // of volume towards each, which compresses it
    Lanes diffusion;  // of density
    // Over walls only.
    Lanes wall_fraction;  // of its kernel, less the factor `peak`
    Lanes3 inwards;       // the gradient of that fraction
    Lanes wall_approach;  // the walls' velocity along that gradient
} Sums;

// `settling` is the particle's volume times the weight, over the square of the speed of sound. Only the
// part of the density's differences that is not hydrostatic diffuses, so still water stays still:
// Fourtakas et al. (Comput. Fluids 190, 2019).
ALWAYS_INLINE void add_fluid_pair(Sums *sums, const Water *water, Particles me, Neighbour other, Lanes3 settling) {
    const Lanes slope = wendland_slope(other.t), weight = slope * other.volume;
    const Lanes3 relative = lanes_towards(me.velocity, other.velocity);
    add_pair_force(&sums->force, water, other, weight, me.pressure, relative, true);
    sums->inflow -= weight * lanes_dot(relative, other.offset);
    sums->diffusion += slope * (me.volume - other.volume);
    sums->diffusion -= weight * lanes_dot(settling, other.offset);
}

// The wall's `velocity` is for viscosity alone. Its true one is 0, or the paddle's.
ALWAYS_INLINE void add_wall_pair(Sums *sums, const Water *water, Particles me, Neighbour wall, float paddle_speed) {
    const bool is_paddle = PADDLE && wall.volume < 0.0f;
    const Lanes weight = wendland_slope(wall.t) * (is_paddle ? -wall.volume : wall.volume);
    const Lanes wall_approach = (is_paddle ? paddle_speed : 0.0f) * wall.offset.x, approach = lanes_dot(me.velocity, wall.offset);
    add_pair_force(&sums->force, water, wall, weight, me.pressure, lanes_towards(me.velocity, wall.velocity), NO_SLIP);
    sums->inflow += weight * (PADDLE ? approach - wall_approach : approach);
    sums->wall_fraction += weight * wall.t * (5.0f - 4.0f * wall.t);
    lanes_accumulate(&sums->inwards, weight, wall.offset);
    if (PADDLE) sums->wall_approach += weight * wall_approach;
}

// The deceleration in the zone that absorbs waves.
static inline float3 wave_damping(const Water *water, float3 position, float3 velocity) {
    const float depth = at_least(position.x - water->damping_start, 0.0f);
    return water->damping_gain * depth * depth * velocity;
}

// A thin sheet has no pressure to hold it off a wall. Walls fill half the kernel at their face, so a
// particle that comes that near loses its motion into them. This gives the velocity that it loses.
ALWAYS_INLINE float3 stop_at_walls(float3 *velocity, float3 *acceleration, float wall_fraction, float3 inwards,
                                   float wall_approach, float dt, bool only_rates) {
    const float contact = at_most(10.0f * (wall_fraction - 0.4f), 1.0f);
    if (!(contact > 0.0f)) return 0.0f;
    const float3 away = -contact * inwards / at_least(dot3(inwards, inwards), FLT_MIN);
    const float closing = only_rates ? 0.0f : at_least(dot3(*velocity, inwards) - wall_approach, 0.0f);
    const float pressing = at_least(dot3(*acceleration, inwards), 0.0f);
    *velocity += away * closing;
    *acceleration += away * pressing;
    // The acceleration that is taken away would have acted for the next half sub-interval.
    return -away * (closing + 0.5f * dt * pressing);
}

// Finds each particle's acceleration and rate of strain, completes its sub-interval with them, and
// writes it back to the store in the grid's order. `midway` is its velocity and strain half way through.
// With `only_rates`, no time passes and the velocities stay as they are.
CLUSTER_KERNEL void sph_forces(const Grid grid, global const uint *restrict starts, global const uint *restrict wall_starts,
                               const Water water, global const Timer *restrict timer, global const Population *restrict population,
                               global const float4 *restrict position_pressure, global const float4 *restrict velocity_volume,
                               global const float4 *restrict wall_position_pressure, global const float4 *restrict wall_velocity_volume,
                               global const float4 *restrict midway, global const uint *restrict id,
                               global float4 *restrict position_id, global float4 *restrict velocity_strain,
                               global float4 *restrict rates, global float4 *restrict stopped, uint only_rates,
                               global uint *fault) {
    DECLARE_CLUSTER(cluster, population->live);
    const Members motion = cluster_load(cluster, velocity_volume);
    const Particles me = {motion.vector, cluster_load(cluster, position_pressure).scalar, motion.scalar};
    const float c = water.sound_speed, paddle_speed = timer->paddle_speed;
    Lanes3 settling = lanes_zero();
    lanes_accumulate(&settling, me.volume, lanes_repeat(weight_now(&water, timer) / (c * c)));

    Sums sums = {lanes_zero(), (Lanes)(0.0f), (Lanes)(0.0f), (Lanes)(0.0f), lanes_zero(), (Lanes)(0.0f)};
    FOR_EACH_PAIR(other, cluster, position_pressure, &grid, starts, position_pressure, velocity_volume)
        add_fluid_pair(&sums, &water, me, neighbour_of(other, &water), settling);
    FOR_EACH_PAIR(wall, cluster, position_pressure, &grid, wall_starts, wall_position_pressure, wall_velocity_volume)
        add_wall_pair(&sums, &water, me, neighbour_of(wall, &water), paddle_speed);
    const Lanes3 force = cluster_total3(cluster, sums.force), inwards = cluster_total3(cluster, sums.inwards);
    const Lanes compression = cluster_total(cluster, sums.inflow + water.diffusion * sums.diffusion);
    const Lanes wall_fraction = cluster_total(cluster, sums.wall_fraction) * water.peak;
    if (PADDLE) sums.wall_approach = cluster_total(cluster, sums.wall_approach);

    FOR_MY_MEMBERS(k, cluster) {
        const uint i = cluster.first + k;
        const float3 position = position_pressure[i].xyz;
        const float gradient = gradient_scale(&water), half_dt = 0.5f * timer->dt, volume = volume_in(velocity_volume[i]);
        float3 acceleration = water.gravity + timer->shaking + gradient * volume * lane_of3(force, k) -
                              wave_damping(&water, position, velocity_volume[i].xyz);
        float3 velocity = midway[i].xyz + half_dt * acceleration;
        const float strain_rate = gradient * lane_of(compression, k) / volume, strain = strain_in(midway[i]) + half_dt * strain_rate;
        const float3 lost_velocity = stop_at_walls(&velocity, &acceleration, lane_of(wall_fraction, k), lane_of3(inwards, k),
                                                   lane_of(sums.wall_approach, k), timer->dt, only_rates);
        // Even the corner of a tank fills only 7/8 of the kernel, so this particle is inside a solid.
        const bool was_lost = is_lost(position), has_leaked = !was_lost && lane_of(wall_fraction, k) > 0.97f;
        // A liquid that outruns its sound, or is squeezed by half, is no longer being simulated.
        require(was_lost || (dot3(velocity, velocity) < 4.0f * c * c && strain * strain < 0.25f), fault);
        position_id[i] = with_id(has_leaked ? place_of_the_lost(LEAKED) : position, id[i]);
        velocity_strain[i] = was_lost || has_leaked ? (float4)(0.0f) : (float4)(velocity, strain);
        rates[i] = was_lost || has_leaked ? (float4)(0.0f) : (float4)(acceleration, strain_rate);
        if (FORCE_GAUGES) stopped[i] = (float4)(was_lost ? (float3)(0.0f) : lost_velocity, 0.0f);
    }
}
