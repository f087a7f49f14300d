// Double precision that is written once for one body on a GPU and for WIDTH of them on a CPU, which keeps
// one in each lane of a vector. A program that defines ONE_LANE gets the first kind everywhere.
#include "lib/lanes.cl"
#include "nbody/real.cl"

#if FOR_CPU && !defined(ONE_LANE)
#define WIDTH 8
#define EACH_INDEX (long8)(0, 1, 2, 3, 4, 5, 6, 7)
typedef double8 Reals;
// A comparison's results, or an index for each lane.
typedef long8 Mask;

#define load_reals(from) vload8(0, from)
#define store_reals(value, to) vstore8(value, 0, to)
#define inverse_roots(x) (1.0 / sqrt(x))

ALWAYS_INLINE bool is_any(Mask mask) {
    const long4 four = mask.lo | mask.hi;
    return (four.x | four.y | four.z | four.w) != 0;
}
#else
#define WIDTH 1
#define EACH_INDEX 0
typedef Real Reals;
typedef int Mask;

#define load_reals(from) (*(from))
#define store_reals(value, to) (*(to) = (value))
#define inverse_roots inverse_root
#define is_any(mask) (mask)
#endif

typedef union {
    Reals all;
    Real each[WIDTH];
} RealArray;

typedef union {
    Mask all;
#if WIDTH == 1
    int each[1];
#else
    long each[WIDTH];
#endif
} MaskArray;

ALWAYS_INLINE Real real_in(Reals x, uint lane) { return ((RealArray){x}).each[lane]; }
ALWAYS_INLINE int index_in(Mask mask, uint lane) { return ((MaskArray){mask}).each[lane]; }
ALWAYS_INLINE Reals least(Reals a, Reals b) { return a < b ? a : b; }
ALWAYS_INLINE Reals most(Reals a, Reals b) { return a > b ? a : b; }
ALWAYS_INLINE Reals magnitude(Reals x) { return most(x, -x); }

typedef struct {
    Reals x, y, z;
} Vectors;

ALWAYS_INLINE Vectors vectors_of(Real3 v) { return (Vectors){v.x, v.y, v.z}; }
ALWAYS_INLINE Real3 vector_in(Vectors v, uint lane) { return (Real3)(real_in(v.x, lane), real_in(v.y, lane), real_in(v.z, lane)); }
ALWAYS_INLINE Vectors minus(Vectors a, Vectors b) { return (Vectors){a.x - b.x, a.y - b.y, a.z - b.z}; }
ALWAYS_INLINE Vectors times(Reals s, Vectors a) { return (Vectors){s * a.x, s * a.y, s * a.z}; }
ALWAYS_INLINE Reals inners(Vectors a, Vectors b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

// a + s b
ALWAYS_INLINE Vectors plus(Vectors a, Reals s, Vectors b) { return (Vectors){a.x + s * b.x, a.y + s * b.y, a.z + s * b.z}; }

ALWAYS_INLINE Vectors either(Mask is_a, Vectors a, Vectors b) {
    return (Vectors){is_a ? a.x : b.x, is_a ? a.y : b.y, is_a ? a.z : b.z};
}

// Arrays of vectors that lanes can read at once: all the x, then `stride` later all the y, and then the z.
ALWAYS_INLINE Vectors load_vectors(global const Real *from, uint stride) {
    return (Vectors){load_reals(from), load_reals(from + stride), load_reals(from + 2 * stride)};
}

ALWAYS_INLINE void store_vectors(Vectors v, global Real *to, uint stride) {
    store_reals(v.x, to), store_reals(v.y, to + stride), store_reals(v.z, to + 2 * stride);
}

ALWAYS_INLINE Real3 load_vector(global const Real *from, uint stride) { return (Real3)(from[0], from[stride], from[2 * stride]); }
ALWAYS_INLINE void store_vector(Real3 v, global Real *to, uint stride) { to[0] = v.x, to[stride] = v.y, to[2 * stride] = v.z; }

// Where bodies that are gone are put, so that nothing feels them.
#define FAR_AWAY 1e30
