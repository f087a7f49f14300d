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
#define FORCE_ARGUMENTS const InlineForces forces, global const ExternalPotential *potentials, global const Real *softenings
#define FORCES forces, potentials, softenings
#define SOFT2_OF(i, j) PAIR_SOFT2(Real, forces.soft2, SOFTNESS(softenings, i), SOFTNESS(softenings, j))

static inline Real3 acceleration_of(FORCE_ARGUMENTS, global const Real4 *position_mass, uint i) {
    const Real3 p = position_mass[i].xyz;
    Real ax = 0, ay = 0, az = 0;
    for (uint j = 0; j < forces.sources; j++) {
        const Real soft2 = SOFT2_OF(i, j);
        PULL(Real, inverse_root, IS_TRUE, position_mass[j], p.x, p.y, p.z, false, soft2, ax, ay, az);
    }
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
        const Real soft2 = SOFT2_OF(i, other);
        SEPARATION(Real, source, me.x, me.y, me.z, soft2);
        LAW(Real, inverse_root, IS_TRUE, 1, r2, soft2);
        STRENGTH_SLOPE(Real, inverse_root, r2, soft2);
        const Real3 d = (Real3)(dx, dy, dz), w = velocity[other].xyz - v;
        const Real tide = forces.g * strength, inverse2 = SPLINE ? 1 / (r2 + SOFTENING2_OF(soft2)) : inverse * inverse;
        a += source.w * tide * d;
        j += source.w * tide * (w + slope * inner(d, w) * d);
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
