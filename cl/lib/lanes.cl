// Taking the candidates in a run of the neighbour grid. A GPU takes them one at a time. A CPU takes
// eight, one in each lane of a vector, so its arrays are padded by seven.

#if FOR_CPU
#define LANES 8
typedef float8 Lanes;
// Declares a, b, c and d as the four components of the elements from j on.
#define LOAD(array, j, a, b, c, d)                                                                         \
    const float16 a##_low = vload16(0, (global const float *)(array + j)), a##_high = vload16(1, (global const float *)(array + j)); \
    const Lanes a = (float8)(a##_low.s048c, a##_high.s048c), b = (float8)(a##_low.s159d, a##_high.s159d),  \
                c = (float8)(a##_low.s26ae, a##_high.s26ae), d = (float8)(a##_low.s37bf, a##_high.s37bf)
// A test of each lane, which fails for those past the run's end.
#define IN_RUN(j, test) ((test) & (j + (uint8)(0, 1, 2, 3, 4, 5, 6, 7) < run.y))
#define WORTH_TAKING(in_reach) true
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
#define LANES 1
typedef float Lanes;
#define LOAD(array, j, a, b, c, d) const float4 a##_all = array[j]; const Lanes a = a##_all.s0, b = a##_all.s1, c = a##_all.s2, d = a##_all.s3
#define IN_RUN(j, test) (test)
#define WORTH_TAKING(in_reach) (in_reach)
#define lanes_divide quick_divide
#define lanes_rsqrt quick_rsqrt
#define lanes_abs fabs
#define lanes_above_zero(x) fmax(x, 0.0f)
#define total(x) (x)
#endif

#define TOTAL3(sum) (float3)(total(sum##x), total(sum##y), total(sum##z))
