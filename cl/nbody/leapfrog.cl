// Kick-drift-kick leapfrog.
//
// `bodies` is position and mass, and those with mass come first. velocity.w is the body's group.
// `field` is acceleration and, when it has been asked for, potential.
#include "nbody/real.cl"
#include "nbody/pull.cl"
#include "nbody/wells.cl"

static inline void kick(global Real4 *velocity, Real3 acceleration, Real dt) {
    *velocity = (Real4)(velocity->xyz + dt / 2 * acceleration, velocity->w);
}

static inline void kick_and_drift(global Real4 *body, global Real4 *velocity, Real3 acceleration, Real dt) {
    kick(velocity, acceleration, dt);
    *body = (Real4)(body->xyz + dt * velocity->xyz, body->w);
}

kernel void leapfrog_drift(global Real4 *bodies, global Real4 *velocity, global const Real4 *field, uint count, Real dt) {
    const uint i = get_global_id(0);
    if (i < count) kick_and_drift(bodies + i, velocity + i, field[i].xyz, dt);
}

kernel void leapfrog_kick(global const Real4 *bodies, global Real4 *velocity, global const Real4 *field, uint count,
                          Real dt, global uint *fault) {
    const uint i = get_global_id(0);
    if (i >= count) return;
    kick(velocity + i, field[i].xyz, dt);
    require(is_finite(velocity[i].xyz) && is_finite(bodies[i].xyz), fault);
}

// For a few bodies a launch costs more than the forces, so one work-group runs many sub-intervals.
GROUP_KERNEL void leapfrog_few(global Real4 *bodies, global Real4 *velocity, global Real4 *field,
                               global const Real4 *wells, uint count, uint sources, Real g, Real soft2, Real dt,
                               uint intervals, global uint *fault) {
    for (uint s = 0; s < intervals; s++) {
        FOR_MY_SHARE(i, count) kick_and_drift(bodies + i, velocity + i, field[i].xyz, dt);
        group_sync();
        FOR_MY_SHARE(i, count) {
            const Real3 p = bodies[i].xyz;
            Real ax = 0, ay = 0, az = 0;
            for (uint j = 0; j < sources; j++) PULL(Real, inverse_root, bodies[j], p.x, p.y, p.z, false, soft2, ax, ay, az);
            field[i] = (Real4)(g * (Real3)(ax, ay, az) + wells_field(wells, p).xyz, 0);
            kick(velocity + i, field[i].xyz, dt);
            require(is_finite(velocity[i].xyz) && is_finite(p), fault);
        }
        group_sync();
    }
}
