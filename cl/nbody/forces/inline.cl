// All of a scene's forces as functions of one body, for integrators that find them within their own
// kernels. Gravity is summed over every source.
#include "nbody/real.cl"
#include "nbody/forces/newton.cl"
#include "nbody/forces/external.cl"

typedef struct {
    Real g, soft2;
    Real time;  // that a function's own `time` is counted from
    uint sources, padding;
} InlineForces;

// The leading arguments of a kernel that calls these functions, and the same passed on.
#define FORCE_ARGUMENTS const InlineForces forces, global const ExternalPotential *potentials
#define FORCES forces, potentials

static inline Real3 acceleration_of(FORCE_ARGUMENTS, global const Real4 *position_mass, uint i) {
    const Real3 p = position_mass[i].xyz;
    Real ax = 0, ay = 0, az = 0;
    for (uint j = 0; j < forces.sources; j++) PULL(Real, inverse_root, position_mass[j], p.x, p.y, p.z, false, forces.soft2, ax, ay, az);
    return forces.g * (Real3)(ax, ay, az) + external_field(potentials, p, forces.time).xyz;
}

// Gives a body's acceleration and its jerk, and returns the square of the fastest rate at which it
// orbits or passes anything.
static inline Real derivatives_of(FORCE_ARGUMENTS, global const Real4 *position_mass, global const Real4 *velocity, uint i, Real time,
                                  Real3 *acceleration, Real3 *jerk) {
    const Real4 me = position_mass[i];
    const Real3 v = velocity[i].xyz;
    Real3 a = 0, j = 0;
    Real rate2 = 0;
    for (uint other = 0; other < forces.sources; other++) {
        if (other == i) continue;
        const Real4 source = position_mass[other];
        SEPARATION(Real, source, me.x, me.y, me.z, forces.soft2);
        const Real3 d = (Real3)(dx, dy, dz), w = velocity[other].xyz - v;
        const Real inverse = inverse_root(r2), inverse2 = inverse * inverse, tide = forces.g * inverse * inverse2;
        a += source.w * tide * d;
        j += source.w * tide * (w - 3 * inner(d, w) * inverse2 * d);
        rate2 = larger(larger((source.w + me.w) * tide, inner(w, w) * inverse2), rate2);
    }
    if (EXTERNAL_POTENTIALS > 0) {
        const Real3 pull = external_field(potentials, me.xyz, forces.time + time).xyz;
        const Real own2 = external_rate2(potentials, me.xyz, v, pull);
        a += pull;
        j += external_jerk(potentials, me.xyz, v, forces.time + time, own2);
        rate2 = larger(own2, rate2);
    }
    *acceleration = a, *jerk = j;
    return rate2;
}
