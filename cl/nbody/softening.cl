// Softenings that differ from body to body, which the host says there are with OWN_SOFTENING.
//
// A pair's softening is the same seen from either body, so momentum is kept. With the spline it is the larger of the
// two, as in GADGET. With Plummer's it is their root mean square (Saitoh and Makino, New Astron. 17, 2012), which
// makes it one more coordinate, so that a tree can take its moments.
#include "nbody/real.cl"

// A body's part in `soft2`, from its softening length.
static inline Real softness_of(Real length) {
    const Real squared = larger(length * length, 0x1p-60f);
    return SPLINE ? squared * 196 / 25 : squared / 2;
}

// The square of the softening length that the spline's `soft2` stands for.
#define SOFTENING2_OF(soft2) ((soft2) * 25 / 196)

#define SOFTNESS(softenings, i) (OWN_SOFTENING ? softness_of((softenings)[i]) : 0)

// The `soft2` of bodies with the softnesses a and b, or the `shared` one if no body has its own.
#define PAIR_SOFT2(T, shared, a, b) (!OWN_SOFTENING ? (T)(shared) : !SPLINE ? (T)(a) + (T)(b) : (T)(a) > (T)(b) ? (T)(a) : (T)(b))
