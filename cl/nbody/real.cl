// The precision that the host chose with DOUBLE.

#if DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double Real;
typedef double2 Real2;
typedef double3 Real3;
typedef double4 Real4;
#define to_real3 convert_double3

static inline Real inverse_root(Real x) {
#if FOR_NVIDIA
    // One third-order step takes the 20-bit estimate to full precision.
    double y;
    asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(y) : "d"(x));
    const double miss = fma(-x * y, y, 1.0);
    return fma(y * miss, fma(0.375, miss, 0.5), y);
#else
    return 1.0 / sqrt(x);
#endif
}
#else
typedef float Real;
typedef float2 Real2;
typedef float3 Real3;
typedef float4 Real4;
#define to_real3 convert_float3
#define inverse_root quick_rsqrt
#endif

static inline Real inner(Real3 a, Real3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline Real larger(Real a, Real b) { return a > b ? a : b; }
static inline bool is_finite(Real3 v) { return fabs(v.x) + fabs(v.y) + fabs(v.z) < INFINITY; }

// Lets a work-group see what its items wrote to global and local memory.
#if GROUP == 1
#define group_sync()
#else
#define group_sync() barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE)
#endif
