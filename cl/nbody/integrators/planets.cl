// The bodies with mass in a Wisdom-Holman map, which one work-group moves.
//
// Positions are measured from the primary and velocities from the barycentre. Each planet drifts on the
// Kepler orbit that it would have alone with the primary, jumps with the primary's recoil from the other
// planets, and is kicked by them (Hernandez and Dehnen, MNRAS 468, 2017).
#include "nbody/events.cl"
#include "nbody/forces/extra.cl"
#include "nbody/integrators/extrapolation.cl"
#include "nbody/integrators/kepler.cl"
#include "nbody/integrators/planet_state.cl"

#define NOBODY (-1)

// A planet's reach is the distance within which encounters with it are integrated accurately. It is the most
// of this many Hill radii, this part of its motion in a step, and this many of its own radii.
#define REACH_IN_HILL_RADII 3
#define REACH_IN_STEPS 0.5
#define REACH_IN_RADII 4

// Each array has `stride` places, and a vector takes three arrays.
typedef struct {
    System system;
    global Centre *centre;
    global Real *x, *u, *pull, *gm, *inverse_reach, *radius;
    // In an encounter: the first planet of its group or else NOBODY, and that group's momentum times G.
    global Real *leader, *shared;
    global Real *start, *sum;  // six arrays each, for any phase to use
    global int *place, *next, *list;
    uint stride, count;
} Planets;

ALWAYS_INLINE Planets planets_in(System system, global Centre *centre, global Real *reals, global int *wholes) {
    const uint n = (system.counts.sources + 7) / 8 * 8;
    return (Planets){system, centre, reals, reals + 3 * n, reals + 6 * n, reals + 9 * n, reals + 10 * n, reals + 11 * n, reals + 12 * n,
                     reals + 13 * n, reals + 16 * n, reals + 22 * n, wholes, wholes + n, wholes + 2 * n, n, 0};
}

#define IS_FIRST_ITEM (get_local_id(0) == 0)
#define FOR_MY_LANES(k) for (uint k = get_local_id(0) * WIDTH; k < it->count; k += GROUP * WIDTH)
#define FOR_MY_PLANETS(k) for (uint k = get_local_id(0); k < it->count; k += GROUP)
// One planet's vector in an array, and those of the lanes from k on.
#define ONE(array, k) load_vector(it->array + (k), it->stride)
#define PUT_ONE(array, k, value) store_vector(value, it->array + (k), it->stride)
#define MANY(array, k) load_vectors(it->array + (k), it->stride)
#define PUT_MANY(array, k, value) store_vectors(value, it->array + (k), it->stride)

// The sum of an array of vectors times G m, and then the sum of G m.
ALWAYS_INLINE Real4 weighted_sum(const Planets *it, global const Real *vectors) {
    Real4 sum = 0;
    for (uint k = 0; k < it->count; k++) sum += it->gm[k] * (Real4)(load_vector(vectors + k, it->stride), 1);
    return sum;
}

ALWAYS_INLINE Primary primary_of(const Planets *it) {
    global const Centre *centre = it->centre;
    const Real4 moment = weighted_sum(it, it->x);
    return (Primary){centre->position - moment.xyz / (centre->gm + moment.w), centre->velocity - weighted_sum(it, it->u).xyz / centre->gm,
                     centre->gm / it->system.constants->g};
}

ALWAYS_INLINE void park(const Planets *it, uint k) {
    PUT_ONE(x, k, (Real3)(FAR_AWAY)), PUT_ONE(u, k, (Real3)(0));
    it->gm[k] = it->radius[k] = 0, it->inverse_reach[k] = FAR_AWAY;
}

// The part of a pair's pull that the kicks take, where its distance is this part of its reach. The drift takes the
// rest (Chambers, MNRAS 304, 1999).
ALWAYS_INLINE Reals kicked_part(Reals distance) {
    const Reals y = least(most((distance - 0.1) * (1 / 0.9), 0), 1);
    return y * y * y * (10 + y * (6 * y - 15));
}

// Finds the planets' pulls on one another, but for those within a group if `skips_groups`.
ALWAYS_INLINE void find_pulls(const Planets *it, bool skips_groups) {
    const Real soft2 = it->system.constants->soft2;
    group_sync();
    FOR_MY_LANES(k) {
        const Vectors x = MANY(x, k);
        const Reals inverse_reach = load_reals(it->inverse_reach + k), leader = load_reals(it->leader + k);
        Vectors pull = vectors_of(0);
        for (uint j = 0; j < it->count; j++) {
            const Vectors d = minus(vectors_of(ONE(x, j)), x);
            const Reals r2 = inners(d, d) + soft2, inverse = inverse_roots(r2);
            const Reals strength = it->gm[j] * inverse * inverse * inverse * kicked_part(r2 * inverse * least(inverse_reach, it->inverse_reach[j]));
            pull = plus(pull, skips_groups ? ((leader >= 0) & (leader == it->leader[j]) ? 0 : strength) : strength, d);
        }
        PUT_MANY(pull, k, pull);
    }
    group_sync();
}

// The corrector leaves an error of second order in the planets' masses. Most of it is a potential, which is made of their pulls on each
// other and on the primary. Pulls that are found at slightly displaced positions cancel that, as in the lazy kernel of Rein, Tamayo and
// Brown (MNRAS 489, 2019). With many bodies, this would double the cost.
ALWAYS_INLINE void find_modified_pulls(const Planets *it, Real dt) {
    find_pulls(it, false);
    if (it->system.counts.sources > 16) return;
    FOR_MY_LANES(k) {
        const Vectors x = MANY(x, k), pull = MANY(pull, k);
        const Reals inverse = inverse_roots(inners(x, x)), tide = -dt * dt / 12 * load_reals(it->gm + k) * inverse * inverse * inverse;
        PUT_MANY(start, k, x), PUT_MANY(x, k, plus(plus(x, dt * dt / 12, pull), tide, x));
        PUT_MANY(sum, k, times(tide, plus(pull, -3 * inners(x, pull) * inverse * inverse, x)));
    }
    find_pulls(it, false);
    FOR_MY_LANES(k) PUT_MANY(x, k, MANY(start, k)), PUT_MANY(pull, k, plus(MANY(pull, k), 1, MANY(sum, k)));
    group_sync();
}

ALWAYS_INLINE void kick(const Planets *it, Real dt) {
    FOR_MY_LANES(k) PUT_MANY(u, k, plus(MANY(u, k), dt, MANY(pull, k)));
    group_sync();
}

// Leaves the planets' accelerations by the other forces in `start`, and returns the primary's.
ALWAYS_INLINE Real3 find_other_forces(const Planets *it, Real time, Real dt) {
    const System *system = &it->system;
    const Primary primary = primary_of(it);
    FOR_MY_PLANETS(k) {
        const Real3 v = ONE(u, k) + it->centre->velocity - primary.velocity;
        Accelerations found = {(Real3)(0), (Real3)(0)};
        if (it->gm[k] > 0) found = other_forces(system, primary, ONE(x, k), v, it->gm[k] / system->constants->g, system->velocity[it->place[k]].w, time, dt);
        PUT_ONE(start, k, found.on_body), PUT_ONE(sum, k, found.on_primary);
    }
    group_sync();
    Real3 on_primary = from_outside(system, primary.position, primary.velocity, primary.mass, system->velocity[system->counts.primary].w, time);
    for (uint k = 0; k < it->count; k++) on_primary += ONE(sum, k);
    return on_primary;
}

ALWAYS_INLINE void kick_by_other_forces(const Planets *it, Real time, Real dt) {
    if (!OTHER_FORCES) return;
    const Real3 on_primary = find_other_forces(it, time, dt);
    const Real4 total = weighted_sum(it, it->start);
    const Real3 common = (total.xyz + it->centre->gm * on_primary) / (total.w + it->centre->gm);
    FOR_MY_PLANETS(k) PUT_ONE(u, k, ONE(u, k) + dt * (ONE(start, k) - common));
    group_sync();
    if (IS_FIRST_ITEM) it->centre->velocity += dt * common;
    group_sync();
}

// A planet's drift has the recoil from its own momentum, or from that of its group.
ALWAYS_INLINE void jump(const Planets *it, Real dt) {
    const Vectors momentum = vectors_of(weighted_sum(it, it->u).xyz);
    const Real recoil = dt / it->centre->gm;
    FOR_MY_LANES(k) {
        const Vectors own = either(load_reals(it->leader + k) >= 0, MANY(shared, k), times(load_reals(it->gm + k), MANY(u, k)));
        PUT_MANY(x, k, plus(MANY(x, k), recoil, minus(momentum, own)));
    }
    group_sync();
}

// Moves the barycentre, and the planets along their Kepler orbits: all of them, or those in no group.
ALWAYS_INLINE void drift(const Planets *it, Real dt, bool moves_groups) {
    const Real central = it->centre->gm;
    FOR_MY_LANES(k) {
        const Reals gm = load_reals(it->gm + k);
        Mask moves = (load_reals(it->leader + k) < (moves_groups ? INFINITY : 0)) & (gm > 0);
        if (!is_any(moves)) continue;
        Vectors x = MANY(x, k), u = MANY(u, k);
        // The corrector must not carry a planet through the primary.
        if (COLLISIONS && moves_groups) moves &= !comes_within(x, u, central + gm, load_reals(it->radius + k) + it->centre->radius);
        kepler_drift(&x, &u, 1 + gm * (1 / central), central + gm, moves ? dt : (Reals)(0));
        PUT_MANY(x, k, x), PUT_MANY(u, k, u);
    }
    if (IS_FIRST_ITEM) it->centre->position += dt * it->centre->velocity;
}
