// Collisions of bodies that have moved in straight lines, as leapfrog's do, and escapes at the end of a
// sub-interval.
#include "nbody/events.cl"

#define NOBODY 0xffffffffu

// How long ago two spheres first touched in the last `dt`, or -1 if they did not.
static inline Real time_since_touching(Sphere a, Sphere b, Real dt) {
    const Real3 w = b.velocity - a.velocity, d = b.position - a.position - dt * w;
    const Real reach = a.radius + b.radius, closing = -inner(d, w), w2 = inner(w, w);
    if (inner(d, d) < reach * reach) return is_collision(d, w) ? dt : -1;
    if (closing <= 0) return -1;
    // Found from the closest approach, since the usual discriminant cancels for small bodies.
    const Real3 closest = d + closing / w2 * w;
    const Real inside2 = reach * reach - inner(closest, closest);
    return inside2 > 0 ? dt - (closing / w2 - sqrt(inside2 / w2)) : -1;
}

// Finds the first body with mass that each has touched.
kernel void contacts_find(SYSTEM_ARGUMENTS, Real dt, global uint *contacts) {
    const System system = SYSTEM;
    const uint i = get_global_id(0);
    if (i >= counts.count) return;
    const Sphere me = sphere_at(&system, i);
    uint first = NOBODY;
    Real longest = 0;
    for (uint j = 0; j < (looks_for_contacts(&system) && !is_gone(&system, i) ? counts.sources : 0); j++) {
        const Real ago = time_since_touching(me, sphere_at(&system, j), dt);
        if (ago > longest && j != i && position_mass[j].w > 0) longest = ago, first = j;
    }
    contacts[i] = first;
}

// Takes the tracers, which change no other body, or else the pairs of bodies that each touched the other first.
kernel void contacts_resolve(SYSTEM_ARGUMENTS, Real dt, global const uint *contacts, uint takes_tracers) {
    const System system = SYSTEM;
    const uint i = get_global_id(0);
    if (i >= counts.count || (i >= counts.sources) != takes_tracers) return;
    const uint j = contacts[i];
    if (j == NOBODY || (!takes_tracers && (j < i || contacts[j] != i))) return;
    Sphere a = sphere_at(&system, i), b = sphere_at(&system, j);
    const Real ago = time_since_touching(a, b, dt);
    a.position -= ago * a.velocity, b.position -= ago * b.velocity;
    collide(&system, &a, &b, dt - ago);
    if (!takes_tracers) put_motion(&system, a.place, a.position + ago * a.velocity, a.velocity);
    if (COLLISIONS == BOUNCE) put_motion(&system, b.place, b.position + ago * b.velocity, b.velocity);
}

// Every item gets the sum of all their values.
static inline Real4 group_sum(Real4 value, local Real4 *scratch) {
    group_barrier();
    scratch[get_local_id(0)] = value;
    for (uint reach = GROUP / 2; reach > 0; reach /= 2) {
        group_barrier();
        if (get_local_id(0) < reach) scratch[get_local_id(0)] += scratch[get_local_id(0) + reach];
    }
    group_barrier();
    return scratch[0];
}

// One group removes the bodies that are too far from the first fixed potential, or else from the centre of mass.
GROUP_KERNEL void escapes_remove(SYSTEM_ARGUMENTS, Real dt, Real time) {
    local Real4 scratch[GROUP];
    local uint next;
    const System system = SYSTEM;
    Real4 moment = 0;
    FOR_MY_SHARE(i, counts.sources) moment += position_mass[i].w * (Real4)(position_mass[i].xyz, 1);
    moment = group_sum(moment, scratch);
    const Real3 centre = EXTERNAL_POTENTIALS ? potentials->centre : moment.w > 0 ? moment.xyz / moment.w : (Real3)(0);
#define HAS_ESCAPED(i) (!is_gone(&system, i) && inner(position_mass[i].xyz - centre, position_mass[i].xyz - centre) > constants->escape2)
    FOR_MY_SHARE(k, counts.count - counts.sources)
        if (HAS_ESCAPED(counts.sources + k)) escape(&system, sphere_at(&system, counts.sources + k), 0, dt, time);
    // Those with mass go one at a time, so that the energy between two of them counts once.
    for (;;) {
        group_barrier();
        if (get_local_id(0) == 0) next = NOBODY;
        group_barrier();
        FOR_MY_SHARE(i, counts.sources) if (HAS_ESCAPED(i)) atomic_min(&next, i);
        group_barrier();
        const uint leaving = next;
        if (leaving == NOBODY) break;
        const Sphere it = sphere_at(&system, leaving);
        Real4 depth = 0;
        FOR_MY_SHARE(i, counts.sources) {
            const Real3 d = position_mass[i].xyz - it.position;
            if (i != leaving) depth.x += position_mass[i].w * potential_between(&system, i, leaving, d);
        }
        depth = group_sum(depth, scratch);
        group_sync();
        if (get_local_id(0) == 0) escape(&system, it, -constants->g * depth.x, dt, time);
        group_sync();
    }
}
