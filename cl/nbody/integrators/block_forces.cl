// Accelerations and jerks for the bodies that are due in a block step. A work-group's items, or a CPU's
// lanes, share out the sources, so that even one target keeps them busy.
#include "nbody/events.cl"
#include "nbody/forces/extra.cl"
#include "nbody/integrators/extrapolation.cl"

#define NOBODY (-1)

// Where the sources are predicted to be. Each array has `stride` places, which is a multiple of WIDTH.
typedef struct {
    global Real *position, *velocity, *gm, *radius, *softness;
    uint stride;
} Sources;

ALWAYS_INLINE Sources sources_in(global Real *arrays, uint count) {
    const uint stride = (count + 7) / 8 * 8;
    return (Sources){arrays, arrays + 3 * stride, arrays + 6 * stride, arrays + 7 * stride, arrays + 8 * stride, stride};
}

typedef struct {
    Real3 position, velocity;
    Real gm, radius, softness;
    int self, partner;  // the sources to leave out
} Target;

// `tide` is the sum of G (M + m) / r^3, to which the `neighbour` adds the most, `strongest`. `contact` is the
// source that it overlaps most, by -`gap`, and `closing2` is the greatest `closing_rate2`.
#define PULL_FIELDS(Vector, Number, Index) \
    Vector acceleration, jerk;             \
    Number tide, strongest, closing2, gap; \
    Index neighbour, contact;

typedef struct { PULL_FIELDS(Real3, Real, int) } Pull;
typedef struct { PULL_FIELDS(Vectors, Reals, Mask) } Pulls;

ALWAYS_INLINE Pull both(Pull a, Pull b) {
    a.acceleration += b.acceleration, a.jerk += b.jerk, a.tide += b.tide;
    if (b.strongest > a.strongest) a.strongest = b.strongest, a.neighbour = b.neighbour;
    if (COLLISIONS && b.gap < a.gap) a.gap = b.gap, a.contact = b.contact;
    if (COLLISIONS) a.closing2 = larger(a.closing2, b.closing2);
    return a;
}

ALWAYS_INLINE Pull pull_in(const Pulls *all, uint lane) {
    return (Pull){vector_in(all->acceleration, lane), vector_in(all->jerk, lane), real_in(all->tide, lane), real_in(all->strongest, lane),
                  real_in(all->closing2, lane), real_in(all->gap, lane), index_in(all->neighbour, lane), index_in(all->contact, lane)};
}

// The items of the group that add up its sums at first, which limits the local memory.
#define ADDERS (GROUP < 64 ? GROUP : 64)
#define MOST_TARGETS (GROUP == 1 ? 1 : 4)

// Only the group's first item gets the total.
ALWAYS_INLINE Pull total_of(const Pulls *all, local Pull *scratch) {
    Pull total = pull_in(all, 0);
#pragma unroll
    for (uint lane = 1; lane < WIDTH; lane++) total = both(total, pull_in(all, lane));
#if GROUP > 1
    const uint me = get_local_id(0);
    #pragma unroll 1
    for (uint left = GROUP; left > 1;) {
        const uint moved = left / 2 < ADDERS ? left / 2 : ADDERS;
        left -= moved;
        group_barrier();
        if (me >= left && me < left + moved) scratch[me - left] = total;
        group_barrier();
        if (me < moved) total = both(total, scratch[me]);
    }
#endif
    return total;
}

// Sums for `count` targets, which must be a constant.
ALWAYS_INLINE void sum_pulls(Sources from, Real shared_soft2, const Target *targets, uint count, Pulls *sums) {
    const Vectors zero = vectors_of(0);
#pragma unroll
    for (uint t = 0; t < count; t++) sums[t] = (Pulls){zero, zero, 0, 0, 0, 0, NOBODY, NOBODY};
    for (uint k = get_local_id(0) * WIDTH; k < from.stride; k += GROUP * WIDTH) {
        const Vectors position = load_vectors(from.position + k, from.stride), velocity = load_vectors(from.velocity + k, from.stride);
        const Reals gm = load_reals(from.gm + k), radius = COLLISIONS ? load_reals(from.radius + k) : 0;
        const Reals softness = OWN_SOFTENING ? load_reals(from.softness + k) : 0;
        const Mask index = (int)k + EACH_INDEX;
#pragma unroll
        for (uint t = 0; t < count; t++) {
            const Target *me = targets + t;
            Pulls *sum = sums + t;
            const Vectors d = minus(position, vectors_of(me->position)), w = minus(velocity, vectors_of(me->velocity));
            const Reals soft2 = PAIR_SOFT2(Reals, shared_soft2, softness, me->softness);
            const Reals r2 = (index == me->self) | (index == me->partner) ? 1e250 : d.x * d.x + (d.y * d.y + (d.z * d.z + ADDED_TO_R2(soft2)));
            LAW(Reals, inverse_roots, is_any, 1, r2, soft2);
            STRENGTH_SLOPE(Reals, inverse_roots, r2, soft2);
            const Reals pull = gm * strength, tide = pull + me->gm * strength, radial = inners(d, w);
            sum->acceleration = plus(sum->acceleration, pull, d);
            sum->jerk = plus(sum->jerk, pull, plus(w, slope * radial, d));
            sum->tide += tide;
            const Mask is_strongest = tide > sum->strongest;
            sum->strongest = is_strongest ? tide : sum->strongest, sum->neighbour = is_strongest ? index : sum->neighbour;
            if (!COLLISIONS) continue;
            const Reals reach = radius + me->radius, distance = sqrt(most(r2 - ADDED_TO_R2(soft2), 0));
            const Mask touches = (distance - reach < sum->gap) & (COLLISIONS == BOUNCE ? radial < 0 : index >= 0);
            sum->gap = touches ? distance - reach : sum->gap, sum->contact = touches ? index : sum->contact;
            sum->closing2 = most(closing_rate2(distance, w, reach), sum->closing2);
        }
    }
}

// The pull of `gm` at the origin on a body, and its rate of change.
ALWAYS_INLINE void kepler_pull(Real3 r, Real3 w, Real gm, Real soft2, Real3 *acceleration, Real3 *jerk) {
    const Real r2 = inner(r, r) + ADDED_TO_R2(soft2);
    LAW(Real, inverse_root, IS_TRUE, gm, r2, soft2);
    STRENGTH_SLOPE(Real, inverse_root, r2, soft2);
    *acceleration = -strength * r, *jerk = -strength * (w + slope * inner(r, w) * r);
}

// The extra forces between a body and the primary, and their rates by a central difference along the orbit.
ALWAYS_INLINE void add_from_primary(const System *system, Sources from, Real3 position, Real3 velocity, uint i, bool is_on_primary, Pull *pull) {
    const uint p = system->counts.primary, group = system->velocity[i].w;
    const Real3 r = position - load_vector(from.position + p, from.stride), w = velocity - load_vector(from.velocity + p, from.stride);
    const Real g = system->constants->g, central = from.gm[p] / g, mass = i < system->counts.sources ? from.gm[i] / g : 0;
    const Accelerations now = extra_from_primary(system, r, w, central, mass, group);
    Real3 a, unused;
    kepler_pull(r, w, g * (central + mass), soft2_between(system, i, p), &a, &unused);
    a += now.on_body - now.on_primary;
    const Real moment = 1e-5 * sqrt(inner(r, r) / (inner(w, w) + sqrt(inner(a, a) * inner(r, r))));
    const Accelerations after = extra_from_primary(system, r + moment * w, w + moment * a, central, mass, group);
    const Accelerations before = extra_from_primary(system, r - moment * w, w - moment * a, central, mass, group);
    pull->acceleration += is_on_primary ? now.on_primary : now.on_body;
    pull->jerk += (is_on_primary ? after.on_primary - before.on_primary : after.on_body - before.on_body) / (2 * moment);
}

// Adds all that is not the bodies' Newtonian gravity. `longest` is the sub-interval.
ALWAYS_INLINE void add_other_forces(const System *system, Sources from, const Target *me, uint i, Real time, Real longest, Pull *pull) {
    const uint p = system->counts.primary, group = system->velocity[i].w;
    if (FROM_PRIMARY && from.gm[p] > 0) {
        if (i != p) add_from_primary(system, from, me->position, me->velocity, i, false, pull);
        for (uint k = 0; k < (i == p ? system->counts.sources : 0); k++)
            if (k != p && from.gm[k] > 0)
                add_from_primary(system, from, load_vector(from.position + k, from.stride), load_vector(from.velocity + k, from.stride), k, true, pull);
    }
    if (!USER_FORCE && !EXTERNAL_POTENTIALS) return;
    const Real3 x = me->position, v = me->velocity;
    const Real mass = me->gm / system->constants->g;
    const Real3 outside = from_outside(system, x, v, mass, group, time), a = pull->acceleration + outside;
    const Real rate2 = external_rate2(system->potentials, x, v, outside), moment = 1e-5 * inverse_root(rate2 + pull->tide + 1 / (longest * longest));
    pull->acceleration = a, pull->tide += rate2;
    pull->jerk += (from_outside(system, x + moment * v, v + moment * a, mass, group, time + moment) -
                   from_outside(system, x - moment * v, v - moment * a, mass, group, time - moment)) / (2 * moment);
}
