// Forces besides Newton's, which may depend on velocity. EXTRAS says whether there are any. All but the
// user's own act between the primary, which is the heaviest body, and each of the others.
#include "lib/lanes.cl"
#include "nbody/system.cl"

typedef struct {
    Real3 on_body, on_primary;
} Accelerations;

// For a body of this `mass` and `group` at the offset r from a primary of the mass `central`, moving at v.
ALWAYS_INLINE Accelerations extra_from_primary(const System *system, Real3 r, Real3 v, Real central, Real mass, uint group) {
    global const Constants *constants = system->constants;
    const Real inverse = inverse_root(inner(r, r) + constants->soft2), inverse2 = inverse * inverse, over_c = constants->inverse_c;
    const Real3 n = r * inverse;
    const Real radial = inner(n, v), pull = constants->g * central * inverse2, share = mass / (central + mass);
    Real3 mutual = 0, one_sided = 0;
    if (RELATIVITY) {
        // The first post-Newtonian term of two bodies (Blanchet, Living Rev. Relativ. 17, 2014, equation 219).
        const Real depth = constants->g * (central + mass) * inverse, nu = share * (1 - share);
        const Real outwards = (4 + 2 * nu) * depth - (1 + 3 * nu) * inner(v, v) + 1.5f * nu * radial * radial;
        mutual += (1 - share) * depth * inverse * over_c * over_c * (outwards * n + (4 - 2 * nu) * radial * v);
    }
    if (OBLATENESS) mutual -= 1.5f * constants->oblateness * pull * inverse2 * n * ((Real3)(1, 1, 3) - 5 * n.z * n.z);
    if (GROUP_FORCES) {
        // Radiation (Burns, Lamy and Soter, Icarus 40, 1979), and migration (Papaloizou and Larwood, MNRAS 315, 2000).
        const Real4 own = system->group_forces[group];
        one_sided = own.x * pull * ((1 - radial * over_c) * n - v * over_c);
        mutual -= own.y / 2 * v + 2 * own.z * radial * n + 2 * own.w * (Real3)(0, 0, v.z);
    }
    return (Accelerations){mutual + one_sided, -mass / central * mutual};
}

#if USER_FORCE
#include "user"
#endif

// The user's force, whose function works in the scene's units.
ALWAYS_INLINE Real3 extra_from_user(const System *system, Real3 position, Real3 velocity, Real mass, uint group, Real time) {
#if USER_FORCE
    global const Constants *unit = system->constants;
    Real parameters[8];
    for (uint k = 0; k < 8; k++) parameters[k] = unit->parameters[k];
    const Real speed = unit->length / unit->time;
    return acceleration(unit->origin.xyz + position * unit->length, velocity * speed, mass * unit->mass, group, time * unit->time, parameters) * (unit->time / speed);
#else
    return 0;
#endif
}

#define FROM_PRIMARY (RELATIVITY || OBLATENESS || GROUP_FORCES)
#define OTHER_FORCES (EXTRAS || EXTERNAL_POTENTIALS)

// The fixed potentials and the user's force together.
ALWAYS_INLINE Real3 from_outside(const System *system, Real3 position, Real3 velocity, Real mass, uint group, Real time) {
    return external_field(system->potentials, position, time).xyz + extra_from_user(system, position, velocity, mass, group, time);
}

// The primary, for integrators that measure from it.
typedef struct {
    Real3 position, velocity;
    Real mass;
} Primary;

// All but the bodies' own Newtonian gravity. A kick of the length `dt` that uses these is of second order, since
// they are found for the velocity half way through it.
ALWAYS_INLINE Accelerations other_forces(const System *system, Primary primary, Real3 r, Real3 v, Real mass, uint group, Real time, Real dt) {
    Accelerations found = {(Real3)(0), (Real3)(0)};
    for (uint turn = 0; turn < (EXTRAS ? 2 : 1); turn++) {
        const Real3 w = v + dt / 2 * (found.on_body - found.on_primary);
        found = FROM_PRIMARY ? extra_from_primary(system, r, w, primary.mass, mass, group) : (Accelerations){(Real3)(0), (Real3)(0)};
        found.on_body += from_outside(system, primary.position + r, primary.velocity + w, mass, group, time);
    }
    return found;
}
