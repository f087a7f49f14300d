// The sums over neighbours. They read copies of the fluid and of the walls that are in the grid's order.
#include "sph/pairs.cl"

// A wall particle takes the pressure of the fluid near it, and the velocity that makes their mean its
// own. The paddle's volumes are stored negative, which tells them apart without another load.
kernel void sph_walls(const Grid grid, global const uint *restrict starts, const Water water,
                      global const Timer *restrict timer, global const float4 *restrict position_pressure,
                      global const float4 *restrict velocity_volume, global const float4 *restrict wall_position_volume,
                      global const uint *restrict wall_tag, uint wall_count,
                      global float4 *restrict wall_position_pressure, global float4 *restrict wall_velocity_volume) {
    const uint i = get_global_id(0);
    if (i >= wall_count) return;
    const float3 p = wall_position_volume[i].xyz;
    const bool is_paddle = PADDLE && wall_tag[i] == PADDLE_TAG;
    const float3 along = (float3)(is_paddle, 0.0f, 0.0f);
    float3 flow = 0.0f;
    float pressure = 0.0f;
    // Most walls are dry.
    if (!grid_is_clear(&grid, starts, p)) {
        const float3 weight = weight_now(&water, timer) - along * timer->paddle_acceleration;
        const FluidSample fluid = sample_fluid(&grid, starts, &water, position_pressure, velocity_volume, p, weight);
        // Walls do not pull, or water would hang from them.
        flow = fluid.velocity, pressure = at_least(fluid.pressure, 0.0f);
    }
    const float at_rest = volume_in(wall_position_volume[i]);
    const float volume = pressure > 0.0f ? at_rest * tait_volume(pressure, water.sound_speed) : at_rest;
    wall_position_pressure[i] = (float4)(p, pressure);
    wall_velocity_volume[i] = (float4)(2.0f * timer->paddle_speed * along - flow, is_paddle ? -volume : volume);
}

typedef struct {
    float3 position, velocity;
    float pressure, volume;
} Particle;

// A particle's sums over its neighbours. Those over the kernel's gradient lack `gradient_scale`.
typedef struct {
    Lanes3 force;
    Lanes inflow;     // of volume towards it, which compresses it
    Lanes diffusion;  // of density
    // Over walls only.
    Lanes wall_fraction;  // of its kernel, less the factor `peak`
    Lanes3 inwards;       // the gradient of that fraction
    Lanes wall_approach;  // the walls' velocity along that gradient
} Sums;

// `settling` is the weight over the square of the speed of sound. Only the part of the density's
// differences that is not hydrostatic diffuses, so still water stays still: Fourtakas et al. (Comput.
// Fluids 190, 2019).
ALWAYS_INLINE void add_fluid_pair(Sums *sums, const Water *water, Particle me, Neighbour other, Separation to, float3 settling) {
    const Lanes slope = wendland_slope(to.t), weight = slope * other.volume;
    const Lanes3 relative = lanes_minus(other.velocity, me.velocity);
    add_pair_force(&sums->force, water, to, weight, me.pressure + other.pressure, relative, true);
    sums->inflow -= weight * lanes_dot(relative, to.offset);
    sums->diffusion += slope * (me.volume - other.volume) - weight * me.volume * lanes_dot(lanes_repeat(settling), to.offset);
}

// The wall's `velocity` is for viscosity alone. Its true one is 0, or the paddle's.
ALWAYS_INLINE void add_wall_pair(Sums *sums, const Water *water, Particle me, Neighbour wall, Separation to, float paddle_speed) {
    const Lanes weight = wendland_slope(to.t) * (PADDLE ? fabs(wall.volume) : wall.volume), at_rest = 0.0f;
    const Lanes wall_speed = PADDLE ? (wall.volume < 0.0f ? (Lanes)(paddle_speed) : at_rest) : at_rest;
    add_pair_force(&sums->force, water, to, weight, me.pressure + wall.pressure, lanes_minus(wall.velocity, me.velocity), NO_SLIP);
    sums->inflow += weight * ((me.velocity.x - wall_speed) * to.offset.x + me.velocity.y * to.offset.y + me.velocity.z * to.offset.z);
    sums->wall_fraction += weight * to.t * (5.0f - 4.0f * to.t);
    lanes_accumulate(&sums->inwards, weight, to.offset);
    sums->wall_approach += weight * wall_speed * to.offset.x;
}

// The deceleration in the zone that absorbs waves.
static inline float3 wave_damping(const Water *water, Particle me) {
    const float depth = at_least(me.position.x - water->damping_start, 0.0f);
    return water->damping_gain * depth * depth * me.velocity;
}

// A thin sheet has no pressure to hold it off a wall. Walls fill half the kernel at their face, so a
// particle that comes that near loses its motion into them. This gives the velocity that it loses.
ALWAYS_INLINE float3 stop_at_walls(float3 *velocity, float3 *acceleration, const Sums *sums, float wall_fraction,
                                   float dt, bool only_rates) {
    const float contact = at_most(10.0f * (wall_fraction - 0.4f), 1.0f);
    if (!(contact > 0.0f)) return 0.0f;
    const float3 inwards = total3(sums->inwards), away = -contact * inwards / at_least(dot3(inwards, inwards), FLT_MIN);
    const float closing = only_rates ? 0.0f : at_least(dot3(*velocity, inwards) - total(sums->wall_approach), 0.0f);
    const float pressing = at_least(dot3(*acceleration, inwards), 0.0f);
    *velocity += away * closing;
    *acceleration += away * pressing;
    // The acceleration that is taken away would have acted for the next half sub-interval.
    return -away * (closing + 0.5f * dt * pressing);
}

// Finds each particle's acceleration and rate of strain, completes its sub-interval with them, and
// writes it back to the store in the grid's order. `midway` is its velocity and strain half way through.
// With `only_rates`, no time passes and the velocities stay as they are.
kernel void sph_forces(const Grid grid, global const uint *restrict starts, global const uint *restrict wall_starts,
                       const Water water, global const Timer *restrict timer, global const Population *restrict population,
                       global const float4 *restrict position_pressure, global const float4 *restrict velocity_volume,
                       global const float4 *restrict wall_position_pressure, global const float4 *restrict wall_velocity_volume,
                       global const float4 *restrict midway, global const uint *restrict id,
                       global float4 *restrict position_id, global float4 *restrict velocity_strain,
                       global float4 *restrict rates, global float4 *restrict stopped, uint only_rates,
                       global uint *fault) {
    const uint i = get_global_id(0);
    if (i >= population->live) return;
    const Particle me = {position_pressure[i].xyz, velocity_volume[i].xyz, pressure_in(position_pressure[i]), volume_in(velocity_volume[i])};
    position_id[i] = with_id(me.position, id[i]);
    if (is_lost(me.position)) {
        velocity_strain[i] = rates[i] = (float4)(0.0f);
        if (FORCE_GAUGES) stopped[i] = (float4)(0.0f);
        return;
    }

    const float c = water.sound_speed, paddle_speed = timer->paddle_speed;
    const float3 settling = weight_now(&water, timer) / (c * c);
    Sums sums = {lanes_zero(), (Lanes)(0.0f), (Lanes)(0.0f), (Lanes)(0.0f), lanes_zero(), (Lanes)(0.0f)};
    Separation to;
    FOR_EACH_BATCH(j, run, &grid, starts, me.position)
        if (find_separation(&to, &grid, &water, me.position, position_pressure, j, run.y))
            add_fluid_pair(&sums, &water, me, load_neighbour(position_pressure, velocity_volume, j), to, settling);
    if (!grid_is_clear(&grid, wall_starts, me.position))
        FOR_EACH_BATCH(j, run, &grid, wall_starts, me.position)
            if (find_separation(&to, &grid, &water, me.position, wall_position_pressure, j, run.y))
                add_wall_pair(&sums, &water, me, load_neighbour(wall_position_pressure, wall_velocity_volume, j), to, paddle_speed);

    const float gradient = gradient_scale(&water), half_dt = 0.5f * timer->dt;
    float3 acceleration = water.gravity + timer->shaking + gradient * me.volume * total3(sums.force) - wave_damping(&water, me);
    const float strain_rate = gradient * (total(sums.inflow) + water.diffusion * total(sums.diffusion)) / me.volume;
    float3 velocity = midway[i].xyz + half_dt * acceleration;
    const float strain = strain_in(midway[i]) + half_dt * strain_rate, wall_fraction = total(sums.wall_fraction) * water.peak;
    const float3 lost_velocity = stop_at_walls(&velocity, &acceleration, &sums, wall_fraction, timer->dt, only_rates);
    if (FORCE_GAUGES) stopped[i] = (float4)(lost_velocity, 0.0f);

    // A liquid that outruns its sound, or is squeezed by half, is no longer being simulated.
    require(dot3(velocity, velocity) < 4.0f * c * c && fabs(strain) < 0.5f, fault);
    // Even the corner of a tank fills only 7/8 of the kernel, so this particle is inside a solid.
    const bool has_leaked = wall_fraction > 0.97f;
    if (has_leaked) position_id[i] = with_id(place_of_the_lost(LEAKED), id[i]);
    velocity_strain[i] = has_leaked ? (float4)(0.0f) : (float4)(velocity, strain);
    rates[i] = has_leaked ? (float4)(0.0f) : (float4)(acceleration, strain_rate);
}
