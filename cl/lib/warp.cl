// Cooperation within a warp: up to 32 items that wait for one another often, so it must be cheap.
//
// On NVIDIA's GPUs that is the hardware's own warp, and a work-group may hold several. Elsewhere a warp
// is a whole work-group, which on a CPU is one item. Every item of a warp must make the same calls.
#include "lib/lanes.cl"

#define WARP (GROUP < 32 ? GROUP : 32)

typedef union {
    uint words[32];
    uchar flags[32];
} __attribute__((aligned(16))) WarpScratch;

static inline uint warp_item(void) { return WARP == 1 ? 0 : get_local_id(0) % WARP; }

#if FOR_NVIDIA
#define warp_barrier() asm volatile("bar.warp.sync 0xffffffff;" ::: "memory")
#else
#define warp_barrier() group_barrier()
#endif

// How many of the items before this one raise the flag, and how many of all.
ALWAYS_INLINE uint2 warp_rank(bool flag, local WarpScratch *scratch) {
#if WARP == 1
    return (uint2)(0, flag);
#else
    const uint me = warp_item();
    uint raised = 0;
#if FOR_NVIDIA
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, 0xffffffff; }" : "=r"(raised) : "r"((uint)flag));
#else
    // The bytes are so arranged that eight shifts bring each item's flag to its own bit.
    for (uint item = me; item < 32; item += WARP) scratch->flags[item % 8 * 4 + item / 8] = flag && item == me;
    warp_barrier();
#pragma unroll
    for (uint word = 0; word < 8; word++) raised += scratch->words[word] << word;
    warp_barrier();
#endif
    return (uint2)(popcount(raised & ((1u << me) - 1)), popcount(raised));
#endif
}

// The sum of `value` over the items before this one, and over all of them.
ALWAYS_INLINE uint2 warp_scan(uint value, local WarpScratch *scratch) {
    uint sum = value, all = value;
#if FOR_NVIDIA
#pragma unroll
    for (uint reach = 1; reach < WARP; reach *= 2)
        asm volatile("{ .reg .u32 r; .reg .pred p; shfl.sync.up.b32 r|p, %0, %1, 0, 0xffffffff; @p add.u32 %0, %0, r; }" : "+r"(sum) : "r"(reach));
    asm volatile("shfl.sync.idx.b32 %0, %1, 31, 31, 0xffffffff;" : "=r"(all) : "r"(sum));
#elif WARP > 1
    scratch->words[warp_item()] = value;
    warp_barrier();
    sum = all = 0;
#pragma unroll
    for (uint other = 0; other < WARP; other++) all += scratch->words[other], sum += other <= warp_item() ? scratch->words[other] : 0;
    warp_barrier();
#endif
    return (uint2)(sum - value, all);
}

// The sum of `value` over this item and those that are a multiple of `stride` from it.
ALWAYS_INLINE float warp_sum(float value, uint stride, local WarpScratch *scratch) {
#if FOR_NVIDIA
#pragma unroll
    for (uint reach = stride; reach < WARP; reach *= 2) {
        float other;
        asm volatile("shfl.sync.bfly.b32 %0, %1, %2, 31, 0xffffffff;" : "=f"(other) : "f"(value), "r"(reach));
        value += other;
    }
#elif WARP > 1
    scratch->words[warp_item()] = as_uint(value);
    warp_barrier();
    value = 0.0f;
#pragma unroll
    for (uint other = 0; other < WARP; other += stride) value += as_float(scratch->words[other + warp_item() % stride]);
    warp_barrier();
#endif
    return value;
}
