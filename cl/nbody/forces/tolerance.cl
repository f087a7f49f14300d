// How wrong one node may be.
#include "nbody/box.cl"

// What calibration.cl has learnt.
typedef struct {
    float tightening;   // how many times the walk's tolerance is halved
    float log_typical;  // of the bodies' acceleration, to base 2; it is there only in a box
} Calibration;

// `tolerance` is the part of its last acceleration that a body lets one node get wrong.
static inline float allowed_error(float3 acceleration, float tolerance) {
    // Scaled, since an escaper's acceleration squared would underflow.
    const float3 a = magnitude3(acceleration);
    const float most = at_least(at_least(a.x, a.y), at_least(a.z, 1e-36f));
    return at_least(tolerance * most * sqrt(dot3(a / most, a / most)), 1e-37f);
}
