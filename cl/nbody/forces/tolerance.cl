// The error that the tree's walk allows each node to make in a body's acceleration.
#include "lib/lanes.cl"
#include "nbody/box.cl"

// What calibration.cl has learnt.
typedef struct {
    float tightening;   // how many times the walk's tolerance is halved
    float log_typical;  // of the bodies' acceleration, to base 2; it is there only in a box
} Calibration;

typedef struct {
    uint first_group;  // of this launch
    uint count;        // of bodies
    uint root;         // or, in other ranks' branches, how many roots there are
    uint only_potential;
    float soft2;
    float tolerance;  // the part of its last acceleration that a body lets one node get wrong; 0 if it has none yet
    float far;        // beyond this many of its squared radii, a node is accepted whatever its error
} WalkParameters;

// A node is never accepted from within this many of its radii.
#define NEAR 1.05f
// A node costs far less in the expansion than at each body, so there it must be this much farther, squared.
#define FARTHER 2.6f
// In a box, a node may be this many times as wrong as the tolerance would let it be for a typical body. The angle
// that overrides that is narrower, since the pulls of a nearly even lattice cancel almost wholly.
#define IN_A_BOX 5.0f
#define FARTHER_IN_A_BOX 4.0f

// Errors go as about the fourth power of the opening angle.
static inline void tighten(WalkParameters *walk, global const Calibration *calibration) {
    const float tighter = native_exp2(calibration->tightening);
    walk->tolerance /= tighter, walk->far *= sqrt(tighter) * (PERIODIC && walk->tolerance > 0.0f ? FARTHER_IN_A_BOX : 1.0f);
}

// `tolerance` is the part of its last acceleration that a body lets one node get wrong.
static inline float allowed_error(float3 acceleration, float tolerance) {
    // Scaled, since an escaper's acceleration squared would underflow.
    const float3 a = magnitude3(acceleration);
    const float most = at_least(at_least(a.x, a.y), at_least(a.z, 1e-36f));
    return at_least(tolerance * most * sqrt(dot3(a / most, a / most)), 1e-37f);
}

// The error that a body with this `field` allows of one node.
static inline float allowance_of(global const Real4 *field, float tolerance, global const Calibration *calibration) {
    return PERIODIC ? at_least(IN_A_BOX * tolerance * native_exp2(calibration->log_typical), 1e-37f) : allowed_error(convert_float3(field->xyz), tolerance);
}
