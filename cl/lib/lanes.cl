// Arithmetic that is written once for one particle on a GPU and for sixteen on a CPU, which keeps one in
// each lane of a vector. A program that defines ONE_LANE gets the first kind everywhere.

// For functions in the innermost loops, whose structs must stay in registers.
#define ALWAYS_INLINE static inline __attribute__((always_inline))

#if FOR_CPU && !defined(ONE_LANE)
#define LANES 16
#define LANE_INDICES (uint16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)
typedef float16 Lanes;
typedef int16 LaneMask;

#define lanes_divide(a, b) ((a) / (b))
#define lanes_abs(x) as_float16(as_uint16(x) & 0x7fffffffu)
ALWAYS_INLINE Lanes lanes_above_zero(Lanes x) { return x > 0.0f ? x : (Lanes)(0.0f); }
ALWAYS_INLINE Lanes lanes_least(Lanes a, Lanes b) { return a < b ? a : b; }
#define lanes_saturated(a, b, c) lanes_above_zero((a) * (b) + (c))

ALWAYS_INLINE bool lanes_any(LaneMask mask) {
    const int8 eight = mask.lo | mask.hi;
    const int4 four = eight.lo | eight.hi;
    return (four.x | four.y | four.z | four.w) != 0;
}

ALWAYS_INLINE Lanes lanes_rsqrt(Lanes x) {
#if defined(__AVX512F__)
    const Lanes y = __builtin_ia32_rsqrt14ps512_mask(x, x, -1);
#elif defined(__AVX__)
    const float8 low = __builtin_ia32_rsqrtps256(x.lo), high = __builtin_ia32_rsqrtps256(x.hi);
    const Lanes y = (Lanes)(low, high);
#else
    return rsqrt(x);
#endif
#if defined(__AVX__)
    // One step of Newton's method takes the estimate to full precision.
    return y * (1.5f - (0.5f * x * y) * y);
#endif
}
#else
#define LANES 1
#define LANE_INDICES 0
typedef float Lanes;
typedef int LaneMask;

#define lanes_rsqrt quick_rsqrt
#define lanes_abs fabs
#define lanes_least fmin
#define lanes_any(mask) (mask)
#define lanes_above_zero(x) fmax(x, 0.0f)

// a b + c or 0, whichever is larger. It must be at most 1, and then NVIDIA's GPUs need one instruction.
ALWAYS_INLINE float lanes_saturated(float a, float b, float c) {
#if FOR_NVIDIA
    asm("fma.rn.ftz.sat.f32 %0, %0, %1, %2;" : "+f"(a) : "f"(b), "f"(c));
    return a;
#else
    return fmax(a * b + c, 0.0f);
#endif
}

// `b` must be a normal number.
ALWAYS_INLINE float lanes_divide(float a, float b) {
#if FOR_NVIDIA
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(b));
    return a * b;
#else
    return a / b;
#endif
}
#endif

// Lanes that can be read and written one at a time.
typedef union {
    Lanes all;
    float each[LANES];
} LaneArray;

typedef union {
    LaneMask all;
    int each[LANES];
} LaneInts;

#define FOR_EACH_LANE(lane) _Pragma("unroll") for (uint lane = 0; lane < LANES; lane++)

typedef struct {
    Lanes x, y, z;
} Lanes3;

// The same vector in every lane.
ALWAYS_INLINE Lanes3 lanes_repeat(float3 v) {
    const Lanes3 repeated = {(Lanes)(v.x), (Lanes)(v.y), (Lanes)(v.z)};
    return repeated;
}

ALWAYS_INLINE Lanes3 lanes_zero(void) { return lanes_repeat((float3)(0.0f)); }

// The first three numbers of LANES elements.
ALWAYS_INLINE Lanes3 lanes_of_vectors(local const float4 *vectors) {
    LaneArray x, y, z;
    FOR_EACH_LANE(lane) x.each[lane] = vectors[lane].x, y.each[lane] = vectors[lane].y, z.each[lane] = vectors[lane].z;
    const Lanes3 loaded = {x.all, y.all, z.all};
    return loaded;
}

// The vector from each of `from` to one point.
ALWAYS_INLINE Lanes3 lanes_towards(Lanes3 from, float3 to) {
    const Lanes3 difference = {to.x - from.x, to.y - from.y, to.z - from.z};
    return difference;
}

ALWAYS_INLINE Lanes lanes_dot(Lanes3 a, Lanes3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

ALWAYS_INLINE void lanes_accumulate(Lanes3 *sum, Lanes weight, Lanes3 v) {
    sum->x += weight * v.x, sum->y += weight * v.y, sum->z += weight * v.z;
}

// One lane of some numbers or vectors.
ALWAYS_INLINE float lane_of(Lanes x, uint lane) {
    const LaneArray array = {x};
    return array.each[LANES > 1 ? lane : 0];
}

ALWAYS_INLINE float3 lane_of3(Lanes3 v, uint lane) { return (float3)(lane_of(v.x, lane), lane_of(v.y, lane), lane_of(v.z, lane)); }

// Each axis's least, greatest and absolute value, which some CPU drivers would call a library for.
#if FOR_CPU
ALWAYS_INLINE float3 lesser3(float3 a, float3 b) { return a < b ? a : b; }
ALWAYS_INLINE float3 greater3(float3 a, float3 b) { return a > b ? a : b; }
ALWAYS_INLINE float3 magnitude3(float3 a) { return as_float3(as_uint3(a) & 0x7fffffffu); }
#else
#define lesser3 fmin
#define greater3 fmax
#define magnitude3 fabs
#endif
