// The bodies, what acts on them besides their own gravity, and the log of what happens to them.
#include "nbody/real.cl"
#include "nbody/forces/external.cl"
#include "nbody/forces/newton.cl"

typedef struct {
    Real4 origin, boost;  // the device's origin in the scene's units, and its velocity in the device's
    Real length, time, mass;  // the device's units
    Real g;
    Real soft2;  // the square of the scene's softening length
    Real inverse_c;   // of the speed of light
    Real oblateness;  // the primary's J2 times the square of its radius
    Real escape2, restitution;
    Real padding[3];
    Real parameters[8];  // of the user's force
} Constants;

// The values of `kind`, and of COLLISIONS if that is not 0.
#define MERGE 1
#define BOUNCE 2
#define STOP 3
#define ESCAPE 4

typedef struct {
    Real offset;  // from the start of its sub-interval
    Real energy;  // that it took from the bodies
    uint interval, kind, id, other_id;
} Event;

typedef struct {
    uint count;        // which may pass the log's capacity
    uint is_stopped;   // whether a STOP has been logged, after which the state means nothing
    uint is_ignoring;  // whether contacts are to be passed over
    uint capacity;
} EventCounter;

// The first `sources` of the bodies began with mass. `primary` is the place of the heaviest.
typedef struct {
    uint count, sources, primary;
    uint interval;  // the first of this launch, counted from when the log was last emptied
} Counts;

typedef struct {
    global Real4 *position_mass, *velocity;  // velocity.w is the body's group, or GONE
    global Real *radius;
    global const Real *softenings;
    global const uint *ids;
    global const Constants *constants;
    global const ExternalPotential *potentials;
    global const Real4 *group_forces;
    global EventCounter *counter;
    global Event *events;
    global uint *fault;
    Counts counts;
} System;

// The leading arguments of a kernel, and the System that they make.
#define SYSTEM_ARGUMENTS                                                                                                     \
    global Real4 *position_mass, global Real4 *velocity, global Real *radius, global const Real *softenings,                 \
        global const uint *ids, global const Constants *constants, global const ExternalPotential *potentials,               \
        global const Real4 *group_forces, global EventCounter *counter, global Event *events, global uint *fault, const Counts counts
#define SYSTEM_MEMBERS position_mass, velocity, radius, softenings, ids, constants, potentials, group_forces, counter, events, fault, counts
#define SYSTEM {SYSTEM_MEMBERS}

// A body that has merged or escaped keeps its place, with no mass.
#define GONE (-1)

// A pair's `soft2`, as newton.cl takes it, if no body has a softening of its own.
static inline Real shared_soft2(const System *system) { return SPLINE ? system->constants->soft2 * 196 / 25 : system->constants->soft2; }

static inline Real soft2_between(const System *system, uint i, uint j) {
    return PAIR_SOFT2(Real, shared_soft2(system), SOFTNESS(system->softenings, i), SOFTNESS(system->softenings, j));
}

// The potential of a unit mass at the body i, where the body j is at the offset d from it.
static inline Real potential_between(const System *system, uint i, uint j, Real3 d) {
    const Real soft2 = soft2_between(system, i, j), r2 = inner(d, d) + ADDED_TO_R2(soft2);
    LAW(Real, inverse_root, IS_TRUE, 1, r2, soft2);
    return potential;
}
