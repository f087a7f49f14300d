// The map of Wisdom and Holman (AJ 102, 1991), for the bodies with mass.
//
// The map's own coordinates differ a little from the true ones, and carry on from step to step in
// `mapped_position`, whose w is a planet's inverse reach, and `mapped_velocity`. The primary's place in those holds
// the barycentre, and its last w is the step that they are for, or 0 if they have yet to be found. A corrector
// gives the true coordinates (Wisdom, Holman and Touma, Fields Inst. Commun. 10, 1996).
#include "nbody/integrators/one_item.cl"
#include "nbody/integrators/planet_encounters.cl"

// Goes from the map's coordinates for the step `dt` to the true ones, or back if `is_inverse`. It is of fifth order.
ALWAYS_INLINE void correct(const Planets *it, Real dt, Real time, bool is_inverse) {
    const bool has_groups = find_groups(it, dt);
#pragma unroll 1
    for (uint stage = 0; stage < 4; stage++) {
        const bool is_long = (stage < 2) == is_inverse;
        const Real out = (is_long ? dt : dt / 2) * (is_inverse ? -1 : 1) * (stage % 2 ? -1 : 1);
        const Real kicked = (is_long ? 7. / 360 : -11. / 90) * dt * (stage % 2 ? -1 : 1);
#pragma unroll 1
        for (uint leg = 0; leg < 2; leg++) {
            drift(it, leg ? -out : out, true);
            group_sync();
            if (leg) break;
            if (has_groups && IS_FIRST_ITEM)
                for (uint n = 0; n < it->centre->listed; n++) if (it->leader[it->list[n]] == it->list[n]) share_momentum(it, it->list[n]);
            group_sync();
            jump(it, kicked / 2);
            find_pulls(it, true);
            kick(it, kicked);
            jump(it, kicked / 2);
            kick_by_other_forces(it, time + out, kicked);
        }
    }
    // The commutator of the jump and the kick, which is of second order in the masses.
#pragma unroll 1
    for (int side = 1; side >= -1; side -= 2) {
        jump(it, side * dt / 4);
        find_pulls(it, true);
        kick(it, side * dt / (is_inverse ? 3 : -3));
    }
    forget_groups(it);
}

ALWAYS_INLINE void find_reaches(const Planets *it, Real dt) {
    FOR_MY_PLANETS(k) {
        const Real hill = length(ONE(x, k)) * cbrt(it->gm[k] / (3 * it->centre->gm));
        const Real reach = fmax(fmax(REACH_IN_HILL_RADII * hill, REACH_IN_STEPS * length(ONE(u, k)) * dt), REACH_IN_RADII * it->radius[k]);
        it->inverse_reach[k] = 1 / reach;
    }
    group_sync();
}

// Fills the arrays with the planets that are left, from the map's coordinates or else from the true ones.
ALWAYS_INLINE void gather(Planets *it, global const Real4 *mapped_position, global const Real4 *mapped_velocity, bool is_fresh) {
    const System *system = &it->system;
    const uint p = system->counts.primary;
    const Real g = system->constants->g;
    if (IS_FIRST_ITEM) {
        Real4 moment = 0, momentum = 0;
        uint count = 0;
        for (uint i = 0; i < system->counts.sources; i++) {
            const Real4 body = system->position_mass[i];
            if (is_fresh) moment += body.w * (Real4)(body.xyz, 1), momentum += body.w * system->velocity[i];
            if (i != p && body.w > 0) it->place[count++] = i;
        }
        *it->centre = (Centre){is_fresh ? moment.xyz / moment.w : mapped_position[p].xyz, is_fresh ? momentum.xyz / moment.w : mapped_velocity[p].xyz,
                               g * system->position_mass[p].w, radius_of(system, p), {0, 0}, count, 0};
    }
    group_sync();
    it->count = it->centre->planets;
    for (uint k = get_local_id(0); k < it->stride; k += GROUP) {
        it->leader[k] = NOBODY;
        park(it, k);
        if (k >= it->count) continue;
        const uint i = it->place[k];
        PUT_ONE(x, k, is_fresh ? system->position_mass[i].xyz - system->position_mass[p].xyz : mapped_position[i].xyz);
        PUT_ONE(u, k, is_fresh ? system->velocity[i].xyz - it->centre->velocity : mapped_velocity[i].xyz);
        it->gm[k] = g * system->position_mass[i].w, it->radius[k] = radius_of(system, i), it->inverse_reach[k] = mapped_position[i].w;
    }
    group_sync();
}

ALWAYS_INLINE void leave_waypoints(const Planets *it, global Waypoint *path, Real time) {
    const Primary primary = primary_of(it);
    const Real3 other = OTHER_FORCES ? find_other_forces(it, time, 0) : (Real3)(0);
    FOR_MY_PLANETS(k) {
        const Real3 x = ONE(x, k);
        const Real inverse = inverse_root(inner(x, x));
        const Real3 a = ONE(pull, k) - (it->centre->gm + it->gm[k]) * inverse * inverse * inverse * x;
        path[k] = (Waypoint){(Real4)(x, it->gm[k]), (Real4)(ONE(u, k) + it->centre->velocity - primary.velocity, it->radius[k]),
                             (Real4)(a, 1 / it->inverse_reach[k])};
    }
    if (IS_FIRST_ITEM) {
        path[it->count] = (Waypoint){(Real4)(primary.position, it->centre->gm), (Real4)(primary.velocity, it->centre->radius), (Real4)(other, 0)};
    }
    group_sync();
}

ALWAYS_INLINE void take_step(const Planets *it, Real time, Real dt) {
    kick_by_other_forces(it, time, dt / 2);
    kick(it, dt / 2);
    const bool has_groups = find_groups(it, dt);
    jump(it, dt / 2);
    drift(it, dt, false);
    if (has_groups) drift_groups(it, dt);
    group_sync();
    jump(it, dt / 2);
    if (has_groups) forget_groups(it);
    if (ESCAPES) remove_escapers(it, dt, time + dt);
    find_modified_pulls(it, dt);
    kick(it, dt / 2);
    kick_by_other_forces(it, time + dt, dt / 2);
}

GROUP_OR_ITEM_KERNEL void planets_step(SYSTEM_ARGUMENTS, global Real4 *mapped_position, global Real4 *mapped_velocity, global Centre *centre,
                               global Real *reals, global int *wholes, global Waypoint *path, const MapSteps steps) {
    if (ONE_ITEM && !IS_FIRST_ITEM) return;
    Planets planets = planets_in((System)SYSTEM, centre, reals, wholes), *it = &planets;
    const Real mapped_dt = mapped_velocity[counts.primary].w, dt = steps.dt;
    gather(it, mapped_position, mapped_velocity, mapped_dt == 0);
    // The corrector is large, so one copy of it serves to leave the old step, enter the new one, and find the true coordinates.
#pragma unroll 1
    for (uint phase = 0; phase < 3; phase++) {
        if (phase == 1 && mapped_dt == 0) find_reaches(it, steps.usual_dt);
        if (phase == 2) {
            find_modified_pulls(it, dt);
            for (uint s = 0;; s++) {
                const Real time = steps.start + (steps.first + s) * dt;
                if (TRACERS) leave_waypoints(it, path + s * (it->count + 1), time);
                if (s == steps.count) break;
                take_step(it, time, dt);
                it->system.counts.interval++;
            }
            FOR_MY_PLANETS(k) mapped_position[it->place[k]] = (Real4)(ONE(x, k), it->inverse_reach[k]), mapped_velocity[it->place[k]] = (Real4)(ONE(u, k), 0);
            if (IS_FIRST_ITEM) mapped_position[counts.primary] = (Real4)(centre->position, 0), mapped_velocity[counts.primary] = (Real4)(centre->velocity, dt);
            group_sync();
        }
        const bool is_wanted = phase == 2 ? steps.is_last : mapped_dt != dt && (phase == 1 || mapped_dt > 0);
        if (is_wanted) correct(it, phase == 0 ? mapped_dt : dt, steps.start + (steps.first + (phase == 2 ? steps.count : 0)) * dt, phase == 1);
    }
    if (!steps.is_last) return;
    const Primary primary = primary_of(it);
    FOR_MY_PLANETS(k) if (it->gm[k] > 0) put_motion(&it->system, it->place[k], primary.position + ONE(x, k), centre->velocity + ONE(u, k));
    if (IS_FIRST_ITEM) put_motion(&it->system, counts.primary, primary.position, primary.velocity);
}

// Makes the next launch start from the true coordinates.
kernel void map_forget(global Real4 *mapped_velocity, uint count) {
    if (get_global_id(0) < count) mapped_velocity[get_global_id(0)].w = 0;
}
