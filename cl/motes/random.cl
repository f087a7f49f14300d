// Random numbers for users' kernels. docs/reference/kernels.md describes them, and they must not change.
#include "lib/random.cl"

// Four numbers, uniform between 0 and 1, which depend only on the three arguments.
static inline float4 uniform4(uint seed, uint item, uint draw) { return random_uniform((uint4)(item, draw, 0, 3), (uint2)(seed, 0)); }

// Four normal numbers with mean 0 and variance 1, by the Box-Muller transform.
static inline float4 normal4(uint seed, uint item, uint draw) {
    const float4 u = random_uniform((uint4)(item, draw, 1, 3), (uint2)(seed, 0));
    const float2 size = sqrt(-2.0f * log(u.xy));
    return (float4)(size * cospi(2.0f * u.zw), size * sinpi(2.0f * u.zw));
}
