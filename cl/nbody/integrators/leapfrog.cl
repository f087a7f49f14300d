// Kick-drift-kick leapfrog.
//
// In `position_mass`, the bodies with mass come first. velocity.w is the body's group, or -1 once it is gone.
// `field` is acceleration and, when it has been asked for, potential.
#include "nbody/forces/inline.cl"

static inline void kick(global Real4 *velocity, Real3 acceleration, Real dt) {
    if (velocity->w >= 0) *velocity = (Real4)(velocity->xyz + dt / 2 * acceleration, velocity->w);
}

static inline void kick_and_drift(global Real4 *body, global Real4 *velocity, Real3 acceleration, Real dt) {
    kick(velocity, acceleration, dt);
    *body = (Real4)(body->xyz + dt * velocity->xyz, body->w);
}

kernel void leapfrog_drift(global Real4 *position_mass, global Real4 *velocity, global const Real4 *field, uint count, Real dt) {
    const uint i = get_global_id(0);
    if (i < count) kick_and_drift(position_mass + i, velocity + i, field[i].xyz, dt);
}

kernel void leapfrog_kick(global const Real4 *position_mass, global Real4 *velocity, global const Real4 *field, uint count,
                          Real dt, global uint *fault) {
    const uint i = get_global_id(0);
    if (i >= count) return;
    kick(velocity + i, field[i].xyz, dt);
    require(is_finite(velocity[i].xyz) && is_finite(position_mass[i].xyz), fault);
}

// For a few bodies a launch costs more than the forces, so one work-group runs many sub-intervals.
GROUP_KERNEL void leapfrog_few(FORCE_ARGUMENTS, global Real4 *position_mass, global Real4 *velocity, global Real4 *field,
                               uint count, Real dt, uint intervals, global uint *fault) {
    for (uint s = 0; s < intervals; s++) {
        FOR_MY_SHARE(i, count) kick_and_drift(position_mass + i, velocity + i, field[i].xyz, dt);
        group_sync();
        FOR_MY_SHARE(i, count) {
            field[i] = (Real4)(acceleration_of(FORCES, position_mass, i), 0);
            kick(velocity + i, field[i].xyz, dt);
            require(is_finite(velocity[i].xyz) && is_finite(position_mass[i].xyz), fault);
        }
        group_sync();
    }
}
