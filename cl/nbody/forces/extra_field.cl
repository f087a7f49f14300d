// The extra forces as a kernel of their own, for leapfrog and for output.
#include "nbody/forces/extra.cl"

// The velocities are `lag` behind the positions, and are brought up to date by the `field`.
kernel void extra_find(SYSTEM_ARGUMENTS, global const Real4 *field, Real time, Real lag, global Real4 *extra) {
    const System system = SYSTEM;
    const uint i = get_global_id(0), p = counts.primary;
    if (i >= counts.count) return;
#define VELOCITY(k) (velocity[k].xyz + lag * field[k].xyz)
#define BETWEEN(k) extra_from_primary(&system, position_mass[k].xyz - position_mass[p].xyz, VELOCITY(k) - VELOCITY(p), position_mass[p].w, position_mass[k].w, velocity[k].w)
    Real3 sum = 0;
    if (velocity[i].w != GONE) {
        sum = extra_from_user(&system, position_mass[i].xyz, VELOCITY(i), position_mass[i].w, velocity[i].w, time);
        if (FROM_PRIMARY && position_mass[p].w > 0) {
            if (i != p) sum += BETWEEN(i).on_body;
            else for (uint k = 0; k < counts.sources; k++) if (k != p && velocity[k].w != GONE) sum += BETWEEN(k).on_primary;
        }
    }
    extra[i] = (Real4)(sum, 0);
}

kernel void extra_add(global const Real4 *extra, uint count, global Real4 *field) {
    if (get_global_id(0) < count) field[get_global_id(0)] += extra[get_global_id(0)];
}
