// Binaries and close passages, integrated apart: a pair follows its Kepler orbit exactly,
// and Hermite's scheme integrates only the departure from that. So its error is in proportion to its
// perturbation, which is the tide on it as a part of its own pull.
#include "nbody/integrators/block_state.cl"
#include "nbody/integrators/block_forces.cl"
#include "nbody/integrators/kepler.cl"

// The perturbations below which a pair forms, and above which it parts.
#define FORMS 0.1
#define PARTS 0.25

// A position and its first three derivatives.
typedef struct {
    Real3 position, velocity, acceleration, jerk;
} Motion;

ALWAYS_INLINE Motion motion_of(const System *system, global const BlockBody *bodies, uint i) {
    return (Motion){system->position_mass[i].xyz, system->velocity[i].xyz, bodies[i].acceleration, bodies[i].jerk};
}

ALWAYS_INLINE void put(const System *system, global BlockBody *bodies, uint i, Motion it) {
    put_motion(system, i, it.position, it.velocity);
    bodies[i].acceleration = it.acceleration, bodies[i].jerk = it.jerk;
}

// a + s b
ALWAYS_INLINE Motion shifted(Motion a, Real s, Motion b) {
    return (Motion){a.position + s * b.position, a.velocity + s * b.velocity, a.acceleration + s * b.acceleration, a.jerk + s * b.jerk};
}

ALWAYS_INLINE Motion predicted(Motion it, Real dt) {
    it.position += dt * (it.velocity + dt / 2 * (it.acceleration + dt / 3 * it.jerk));
    it.velocity += dt * (it.acceleration + dt / 2 * it.jerk);
    return it;
}

ALWAYS_INLINE Motion corrected(Motion from, Real3 acceleration, Real3 jerk, Real dt) {
    const Real3 v = from.velocity + dt / 2 * ((from.acceleration + acceleration) + dt / 6 * (from.jerk - jerk));
    // With the fifth-order term of Makino and Aarseth, which the velocity has already.
    const Real3 x = from.position + dt * (from.velocity + dt / 20 * (7 * from.acceleration + 3 * acceleration + dt / 3 * (3 * from.jerk - 2 * jerk)));
    return (Motion){x, v, acceleration, jerk};
}

// The acceleration and jerk of a pair's own pull, with no offset or velocity.
ALWAYS_INLINE Motion own_pull(Real3 r, Real3 w, Real gm, Real soft2) {
    Motion own = {(Real3)(0), (Real3)(0)};
    kepler_pull(r, w, gm, soft2, &own.acceleration, &own.jerk);
    return own;
}

// A relative motion's Kepler orbit after `dt`, and its departure from that orbit at the start.
ALWAYS_INLINE Motion osculating(Motion relative, Real gm, Real dt) {
    kepler_drift_one(&relative.position, &relative.velocity, gm, dt);
    return relative;
}

ALWAYS_INLINE Motion departure(Motion relative) { return (Motion){(Real3)(0), (Real3)(0), relative.acceleration, relative.jerk}; }

// Takes a relative motion across a step, at whose end it has this perturbing acceleration and jerk. Hermite's rule sums
// the perturbation as a change to the orbit at each end. That is symmetric in time, so errors do not add up over many orbits.
ALWAYS_INLINE Motion perturbed_orbit(Motion it, Real gm, Real3 acceleration, Real3 jerk, Real dt) {
    it.position -= dt * dt / 12 * it.acceleration, it.velocity += dt / 2 * (it.acceleration + dt / 6 * it.jerk);
    it = osculating(it, gm, dt);
    return (Motion){it.position + dt * dt / 12 * acceleration, it.velocity + dt / 2 * (acceleration - dt / 6 * jerk), acceleration, jerk};
}

ALWAYS_INLINE Real perturbation_at(Real distance, Real gm, Real tide) { return 2 * tide * distance * distance * distance / gm; }

// Whether two bodies with this perturbation are fit to be a pair. Those that may touch are not.
ALWAYS_INLINE bool can_pair(Real3 r, Real3 w, Real gm, Real reach, Real tide, Real limit) {
    return perturbation_at(sqrt(inner(r, r)), gm, tide) < limit &&
           !(COLLISIONS && is_any(comes_within(vectors_of(r), vectors_of(w), gm, 1.5 * reach)));
}

// Whether the strongest tide from any one body is too weak to matter anywhere on a pair's orbit. At the default tolerance
// this is NBODY6's criterion, of 1e-6 (Aarseth, Gravitational N-Body Simulations, 2003, chapter 11).
ALWAYS_INLINE bool is_unperturbed(Motion relative, Real gm, Real tide, Real fraction) {
    const Real binding = 2 * gm * inverse_root(inner(relative.position, relative.position)) - inner(relative.velocity, relative.velocity);
    const Real3 spin = cross(relative.position, relative.velocity);
    const Real apocentre = (gm + sqrt(larger(gm * gm - binding * inner(spin, spin), 0))) / binding;
    return binding > 0 && perturbation_at(apocentre, gm, tide) < fraction * fraction * fraction * fraction / 20;
}

// The time in which a pair orbits or passes.
ALWAYS_INLINE Real pair_time(Motion relative, Real gm) {
    const Real r2 = inner(relative.position, relative.position);
    return sqrt(r2 / larger(gm * inverse_root(r2), inner(relative.velocity, relative.velocity)));
}

// The step that gives a resolved pair the error that two single bodies would have.
ALWAYS_INLINE Real paired_step(Motion relative, Real gm, Real tide, Real fraction) {
    const Real perturbation = perturbation_at(sqrt(inner(relative.position, relative.position)), gm, tide);
    return fmin(0.5, 0.3 * fraction * inverse_root(sqrt(perturbation + 1e-30))) * pair_time(relative, gm);
}
