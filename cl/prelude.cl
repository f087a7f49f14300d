// Comes before every program. The host defines GROUP, the size of cooperating work-groups, and
// FOR_CPU and FOR_NVIDIA, which choose how kernels walk their data.

// A kernel that is launched in work-groups of exactly GROUP items.
#define GROUP_KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))

// On a CPU a group is one item, so the same source becomes a plain loop.
#if GROUP == 1
#define group_barrier()
#else
#define group_barrier() barrier(CLK_LOCAL_MEM_FENCE)
#endif

// The first index and the end of this work-group's contiguous part of `count` elements.
static inline uint2 my_chunk(uint count) {
    const uint groups = get_num_groups(0);
    const uint size = (count + groups * GROUP - 1) / (groups * GROUP) * GROUP;
    const uint first = min((uint)get_group_id(0) * size, count);
    return (uint2)(first, min(first + size, count));
}

// Runs a statement for this work-item's indices in its group's chunk.
#define FOR_MY_SHARE(i, count) \
    for (uint i = my_chunk(count).x + get_local_id(0), i##_end = my_chunk(count).y; i < i##_end; i += GROUP)

// 1 / sqrt(x), to within two units in the last place or so, for positive normal x.
static inline float quick_rsqrt(float x) {
#if FOR_NVIDIA
    // The built-in spends three more instructions on denormal numbers.
    float y;
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(x));
    return y;
#else
    return rsqrt(x);
#endif
}

// a / b, likewise.
static inline float quick_divide(float a, float b) {
#if FOR_NVIDIA
    return native_divide(a, b);
#else
    return a / b;
#endif
}

// Written out, since some drivers call a library function for each `dot`, `fmin` and `fmax`.
static inline float dot3(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline float at_least(float x, float low) { return x > low ? x : low; }
static inline float at_most(float x, float high) { return x < high ? x : high; }

// Tells the host that the simulation has blown up, unless `healthy`.
static inline void require(bool healthy, global uint *fault) {
    if (!healthy) atomic_or(fault, 1u);
}

static inline bool is_finite3(float3 v) { return fabs(v.x) + fabs(v.y) + fabs(v.z) < INFINITY; }
