// The periodic box, which the host says there is by a MESH of more than 0 cells along each side. It is centred
// on the device's origin.
//
// Gravity in it is split in two. The mesh finds the field that the bodies would have if each were a cloud whose density
// goes as w^CLOUD, where w = 1 - r^2 / cutoff^2. The rest is exactly 0 beyond the cutoff, and is summed as in open space.
#include "nbody/real.cl"

#define PERIODIC (MESH > 0)
#define SIDE 8.0f
#define CUTOFF (CUTOFF_CELLS * SIDE / (PERIODIC ? MESH : 1))
#define INVERSE_CUTOFF (MESH / SIDE / CUTOFF_CELLS)

// The shortest offset along an axis that leads to the same place.
#if PERIODIC
#define NEAREST(T, offset) ((offset) - ((offset) > SIDE / 2 ? (T)(SIDE) : (offset) < -SIDE / 2 ? (T)(-SIDE) : (T)(0)))
#else
#define NEAREST(T, offset) (offset)
#endif

// The same place within the box.
static inline Real3 wrapped(Real3 p) {
    p -= SIDE * floor(p / SIDE + 0.5f);
    return p < -SIDE / 2 ? p + SIDE : p;
}

// A term of the series of (1 - w)^-(m + 1/2).
static inline float cloud_coefficient(int m, int power) {
    float coefficient = 1.0f;
#pragma unroll
    for (int k = 0; k < CLOUD + 1; k++) coefficient *= k < power ? (m + 0.5f + k) / (k + 1) : 1.0f;
    return coefficient;
}

// Declares `sum`, the cloud's counterpart of (cutoff / r)^(2m + 1). That is the potential for m = 0, and the derivative
// of order m in r^2 otherwise. Within the cutoff it is the start of the series in w, since the two meet smoothly there.
#define LONG_RANGE(T, sum, m, w)                    \
    T sum = cloud_coefficient(m, CLOUD + 1 - (m));  \
    _Pragma("unroll") for (int power = CLOUD; power >= 0; power--) if (power <= CLOUD - (m)) sum = sum * (w) + cloud_coefficient(m, power)
