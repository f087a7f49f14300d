// The sums over neighbours that give the water's rates of change.
//
// The host sets FULL if the liquid has no free surface, MOVING if any wall moves, and THICK if `thick.cl` is to follow.
#include "sph/pairs.cl"

// A cluster's sums over its neighbours. Those over the kernel's gradient lack `gradient_scale`.
typedef struct {
    Lanes3 force;     // without the part that is in proportion to the particle's own pressure
    Lanes inflow;     // of volume towards each, which compresses it
    Lanes diffusion;  // of density
    Lanes3 deepening; // the gradient of the part of its kernel that the fluid fills
    Lanes spread;     // the divergence of position, which is the number of dimensions unless a surface is near
    Lanes straining;  // about the size of the rate of strain
    // Over walls only.
    Lanes wall_fraction;  // of its kernel, less the factor `peak`
    Lanes3 inwards;       // the gradient of that fraction
    Lanes wall_approach;  // the walls' velocity along that gradient
    Lanes3 wall_flow;     // their velocity times that fraction
} Sums;

// Surface tension cancels the pressure that would keep the particles near a surface evenly spread, so a wetting rim would
// fray and then burst. This pushes apart those that come within 0.9 spacings (after Monaghan, J. Comput. Phys. 159, 2000).
ALWAYS_INLINE Lanes artificial_pressure(const Water *water, Lanes r2) {
    return 4.0f * water->surface_tension / water->h * lanes_above_zero(1.0f - r2 * (1.0f / (0.81f * water->spacing * water->spacing)));
}

ALWAYS_INLINE void add_fluid_pair(Sums *sums, const Water *water, Members me, Neighbour other) {
    const Lanes slope = wendland_slope(other.t), weight = slope * other.volume;
    const Lanes3 relative = lanes_towards(me.vector, other.velocity);
    const Lanes parting = lanes_dot(relative, other.offset);
    add_pair_force(&sums->force, water, other, weight, TENSION ? other.pressure + artificial_pressure(water, other.r2) : (Lanes)(other.pressure), relative);
    lanes_accumulate(&sums->deepening, weight, other.offset);
    sums->inflow -= weight * parting;
    sums->diffusion += slope * (me.scalar - other.volume);
    if (SHIFTING) sums->straining += weight * lanes_abs(parting);
    if (SHIFTING && !FULL) sums->spread += weight * other.r2;
}

ALWAYS_INLINE void add_wall_pair(Sums *sums, Neighbour wall) {
    const Lanes weight = wendland_slope(wall.t) * wall.volume;
    lanes_accumulate(&sums->force, -weight * wall.pressure, wall.offset);
    lanes_accumulate(&sums->inwards, weight, wall.offset);
    const Lanes fraction = weight * wall.t * (5.0f - 4.0f * wall.t);
    sums->wall_fraction += fraction;
    if (MOVING && FRICTION) lanes_accumulate(&sums->wall_flow, fraction, lanes_repeat(wall.velocity));
    if (MOVING) sums->wall_approach += weight * lanes_dot(lanes_repeat(wall.velocity), wall.offset);
    if (SHIFTING && !FULL) sums->spread += weight * wall.r2;
}

ALWAYS_INLINE void add_up(Sums *sums, Cluster cluster) {
    sums->force = cluster_total3(cluster, sums->force), sums->deepening = cluster_total3(cluster, sums->deepening);
    sums->inwards = cluster_total3(cluster, sums->inwards), sums->wall_fraction = cluster_total(cluster, sums->wall_fraction);
    sums->inflow = cluster_total(cluster, sums->inflow), sums->diffusion = cluster_total(cluster, sums->diffusion);
    if (MOVING) sums->wall_approach = cluster_total(cluster, sums->wall_approach);
    if (MOVING && FRICTION) sums->wall_flow = cluster_total3(cluster, sums->wall_flow);
    if (SHIFTING) sums->straining = cluster_total(cluster, sums->straining);
    if (SHIFTING && !FULL) sums->spread = cluster_total(cluster, sums->spread);
}

// The deceleration in the zone that absorbs waves.
static inline float3 wave_damping(const Water *water, float3 position, float3 velocity) {
    const float depth = at_least(position.x - water->damping_start, 0.0f);
    return water->damping_gain * depth * depth * velocity;
}

// Particles move down the gradient of their concentration (Lind et al., J. Comput. Phys. 231, 2012), as fast as the flow
// strains them out of order (Michel et al., J. Comput. Phys. 459, 2022). Those near a free surface stay where they are.
static inline float3 shift_of(const Water *water, float3 crowding, float straining, float spread, float dt) {
    const float inside = FULL ? 1.0f : at_most(at_least((spread / water->dimensions - 0.98f) / 0.02f, 0.0f), 1.0f);
    return -inside * at_most(water->shifting * straining * dt, 0.3f) * water->h * water->h * crowding;
}

// A wall that approaches across a gap of air must not compress the liquid. This factor on that compression falls from 1
// to 0 as the kernel becomes emptier on the wall's side.
static inline float touching(const Water *water, float3 crowding, float3 inwards) {
    const float emptiness = -gradient_scale(water) * water->h * dot3(crowding, inwards) * quick_rsqrt(dot3(inwards, inwards) + FLT_MIN);
    return at_most(at_least((0.12f - emptiness) / 0.1f, 0.0f), 1.0f);
}

// In an outlet's buffer, the pressure is that of still water at the outlet's level.
static inline float strain_in_outlet(const Water *water, float3 position, float3 normal) {
    const float3 levels = normal > 0.0f ? water->level_high : normal < 0.0f ? water->level_low : (float3)(-INFINITY);
    const float depth = at_least(at_least(at_least(levels.x, levels.y), levels.z) - position.z, 0.0f);
    return tait_strain(-water->gravity.z * depth, water->sound_speed);
}

// The velocity that a turbulent boundary layer takes in this time. Its stress is `wall_friction` times the square of the
// speed along the wall. `to_wall` is the gradient of the wall's fraction, which adds up to a half across the fluid.
static inline float3 wall_drag(const Water *water, float3 relative, float3 to_wall, float dt) {
    const float size2 = dot3(to_wall, to_wall) + FLT_MIN;
    const float3 along = relative - to_wall * (dot3(relative, to_wall) / size2);
    return along * at_most(2.0f * water->wall_friction * sqrt(size2 * dot3(along, along)) * dt, 1.0f);
}

// A thin sheet of liquid has no pressure to hold it off a wall. So a particle that reaches a wall's face, where walls
// fill half its kernel, loses its velocity into the wall. This returns the velocity that it loses.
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
CLUSTER_KERNEL void sph_forces(PAIR_ARGUMENTS, global const float4 *restrict midway, global const uint *restrict id,
                               global const float *restrict capillary_pressure, global const float4 *restrict wall_viscosity,
                               global float4 *restrict position_id,
                               global float4 *restrict velocity_strain, global float4 *restrict rates,
                               global float4 *restrict stopped, uint only_rates, global uint *fault, PASS_ARGUMENTS) {
    DECLARE_CLUSTER(any_cluster, population->live);
    const Cluster cluster = cluster_in_pass(any_cluster, roles, pass);
    if (DIVIDED && (FOR_NVIDIA || FOR_CPU) && cluster.size == 0) return;
    const Members me = cluster_load(cluster, velocity_volume);
    const Lanes zero = 0.0f;
    Sums sums = {lanes_zero(), zero, zero, lanes_zero(), zero, zero, zero, lanes_zero(), zero, lanes_zero()};
    FOR_EACH_IN_FLUID(other, cluster, position_pressure, velocity_volume) add_fluid_pair(&sums, &water, me, other);
    FOR_EACH_IN_WALLS(wall, cluster, position_pressure, wall_velocity_volume) add_wall_pair(&sums, wall);
    add_up(&sums, cluster);

    FOR_MY_MEMBERS(k, cluster) {
        const uint i = cluster.first + k;
        const float3 position = position_pressure[i].xyz, predicted = velocity_volume[i].xyz;
        const float3 inwards = lane_of3(sums.inwards, k), deepening = lane_of3(sums.deepening, k), crowding = deepening + inwards;
        const float3 outlet = OUTLETS ? outlet_normal(&water, position) : (float3)(0.0f);
        const float c = water.sound_speed, gradient = gradient_scale(&water), dt = timer->dt, volume = volume_in(velocity_volume[i]);
        const float wall_fraction = lane_of(sums.wall_fraction, k) * water.peak, wall_approach = lane_of(sums.wall_approach, k);
        const bool was_lost = is_lost(position), is_leaving = OUTLETS && dot3(outlet, outlet) > 0.0f;

        // In an outlet's buffer the force uses the difference of two pressures in place of their sum, so the missing
        // liquid beyond the buffer does not act as a free surface.
        float own_pressure = is_leaving ? -pressure_in(position_pressure[i]) : pressure_in(position_pressure[i]);
        if (TENSION && !is_leaving) own_pressure -= 2.0f * capillary_pressure[i];
        float3 acceleration = free_fall(&water, timer, position, predicted) - wave_damping(&water, position, predicted) +
                              gradient * volume * (lane_of3(sums.force, k) - own_pressure * crowding);
        if (NO_SLIP) acceleration += gradient * volume * wall_viscosity[i].xyz;

        // Only the part of the density's differences that is not hydrostatic diffuses, so still water stays still
        // (Fourtakas et al., Comput. Fluids 190, 2019).
        const float3 settling = weight_at(&water, timer, position) / (c * c);
        const float diffusion = lane_of(sums.diffusion, k) - volume * dot3(settling, deepening);
        const float closing = dot3(predicted, inwards) - wall_approach;
        const float inflow = lane_of(sums.inflow, k) + closing * (DELTA_PLUS && !FULL && closing > 0.0f ? touching(&water, crowding, inwards) : 1.0f);
        float strain_rate = gradient * (inflow + water.diffusion * diffusion) / volume, strain = strain_in(midway[i]) + 0.5f * dt * strain_rate;

        float3 velocity = midway[i].xyz + (THICK ? 0.0f : 0.5f * dt) * acceleration, shifted = position;
        if (is_leaving) {
            velocity *= outlet * outlet, acceleration *= outlet * outlet;
            strain = only_rates ? strain : strain_in_outlet(&water, position, outlet), strain_rate = 0.0f;
        } else if (SHIFTING && !was_lost) {
            const float3 shift = shift_of(&water, gradient * crowding, gradient * lane_of(sums.straining, k), gradient * lane_of(sums.spread, k), dt);
            shifted = dithered_sum(position, shift, timer, SHIFT);
            if (WRAPS) shifted = grid_offset(&grid, (float3)(0.0f), shifted);
            strain += dot3(settling, shift);
        }
        float3 lost_velocity = is_leaving ? (float3)(0.0f) : stop_at_walls(&velocity, &acceleration, wall_fraction, inwards, wall_approach, dt, only_rates);
        if (FRICTION && !is_leaving && wall_fraction > 0.0f) {
            const float3 drag = wall_drag(&water, velocity - lane_of3(sums.wall_flow, k) / lane_of(sums.wall_fraction, k), gradient * inwards, dt);
            velocity -= drag, lost_velocity += drag;
        }

        // Even the corner of a tank fills only 7/8 of the kernel, so this particle is inside a solid.
        const bool has_leaked = !was_lost && wall_fraction > 0.97f;
        // A speed above twice that of sound, or a density that is off by half, means that the simulation has blown up.
        require(was_lost || (dot3(velocity, velocity) < 4.0f * c * c && strain * strain < 0.25f), fault);
        position_id[i] = with_id(has_leaked ? place_of_the_lost(LEAKED) : shifted, id[i]);
        velocity_strain[i] = was_lost || has_leaked ? (float4)(0.0f) : (float4)(velocity, strain);
        rates[i] = was_lost || has_leaked ? (float4)(0.0f) : (float4)(acceleration, strain_rate);
        if (LOADS) stopped[i] = (float4)(was_lost ? (float3)(0.0f) : lost_velocity / at_least(wall_fraction, 1e-9f), 0.0f);
    }
}
