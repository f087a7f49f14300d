// Taking the candidates in a run of the neighbour grid. A GPU takes them one at a time. A CPU takes
// eight, one in each lane of a vector, so its arrays are padded by seven.
#include "lib/grid.cl"

// For functions in the innermost loops, whose structs must stay in registers.
#define ALWAYS_INLINE static inline __attribute__((always_inline))

#if FOR_CPU
#define LANES 8
typedef float8 Lanes;
typedef int8 LaneMask;
#else
#define LANES 1
typedef float Lanes;
typedef int LaneMask;
#endif

typedef struct {
    Lanes x, y, z;
} Lanes3;

typedef struct {
    Lanes3 vector;
    Lanes scalar;
} Lanes4;

#if FOR_CPU
// The elements from j on, each as its first three numbers and its fourth.
ALWAYS_INLINE Lanes4 lanes_load(global const float4 *array, uint j) {
    const float16 low = vload16(0, (global const float *)(array + j)), high = vload16(1, (global const float *)(array + j));
    const Lanes4 loaded = {{(float8)(low.s048c, high.s048c), (float8)(low.s159d, high.s159d), (float8)(low.s26ae, high.s26ae)},
                           (float8)(low.s37bf, high.s37bf)};
    return loaded;
}

// The lanes from j on that pass `test` and come before `end`.
ALWAYS_INLINE LaneMask lanes_within(LaneMask test, uint j, uint end) { return test & (j + (uint8)(0, 1, 2, 3, 4, 5, 6, 7) < end); }

// Whether to skip candidates. A CPU loses more by asking than it gains, and gives them no weight instead.
ALWAYS_INLINE bool lanes_can_skip(LaneMask in_reach) { return false; }

#define lanes_divide(a, b) ((a) / (b))
#define lanes_abs(x) as_float8(as_uint8(x) & 0x7fffffffu)
#define lanes_above_zero(x) ((x) > 0.0f ? (x) : (Lanes)(0.0f))
#if defined(__AVX__)
static inline Lanes lanes_rsqrt(Lanes x) {
    const Lanes y = __builtin_ia32_rsqrtps256(x);
    return y * (1.5f - (0.5f * x * y) * y);
}
#else
#define lanes_rsqrt rsqrt
#endif
static inline float total(Lanes x) { return ((x.s0 + x.s4) + (x.s2 + x.s6)) + ((x.s1 + x.s5) + (x.s3 + x.s7)); }
#else
ALWAYS_INLINE Lanes4 lanes_load(global const float4 *array, uint j) {
    const float4 element = array[j];
    const Lanes4 loaded = {{element.x, element.y, element.z}, element.w};
    return loaded;
}

ALWAYS_INLINE LaneMask lanes_within(LaneMask test, uint j, uint end) { return test; }
ALWAYS_INLINE bool lanes_can_skip(LaneMask in_reach) { return !in_reach; }

#define lanes_divide quick_divide
#define lanes_rsqrt quick_rsqrt
#define lanes_abs fabs
#define lanes_above_zero(x) fmax(x, 0.0f)
#define total(x) (x)
#endif

// The same vector in every lane.
ALWAYS_INLINE Lanes3 lanes_repeat(float3 v) {
    const Lanes3 repeated = {(Lanes)(v.x), (Lanes)(v.y), (Lanes)(v.z)};
    return repeated;
}

ALWAYS_INLINE Lanes3 lanes_zero(void) { return lanes_repeat((float3)(0.0f)); }

ALWAYS_INLINE Lanes3 lanes_minus(Lanes3 a, float3 b) {
    const Lanes3 difference = {a.x - b.x, a.y - b.y, a.z - b.z};
    return difference;
}

ALWAYS_INLINE Lanes lanes_dot(Lanes3 a, Lanes3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

// The nearest periodic image of each offset.
ALWAYS_INLINE Lanes3 lanes_nearest_image(const Grid *grid, Lanes3 d) {
    const Lanes3 nearest = {GRID_NEAREST(d.x, grid, x), GRID_NEAREST(d.y, grid, y), GRID_NEAREST(d.z, grid, z)};
    return nearest;
}

ALWAYS_INLINE void lanes_accumulate(Lanes3 *sum, Lanes weight, Lanes3 v) {
    sum->x += weight * v.x, sum->y += weight * v.y, sum->z += weight * v.z;
}

ALWAYS_INLINE float3 total3(Lanes3 sum) { return (float3)(total(sum.x), total(sum.y), total(sum.z)); }
