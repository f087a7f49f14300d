// Exclusive prefix sums of unsigned integers within a work-group.

#include "lib/warp.cl"

// The sum of `value` over the items before this one in the group, and over all of them.
static inline uint2 group_scan(uint value, local uint *scratch) {
    const uint lane = get_local_id(0);
    uint sum = value;
#if FOR_NVIDIA
    // Each warp scans its own values, and then adds the totals of the warps before it.
    const uint2 within = warp_scan(value, 0);
    if (lane % WARP == 0) scratch[lane / WARP] = within.y;
    group_barrier();
    uint2 sums = (uint2)(within.x, 0);
    for (uint warp = 0; warp < GROUP / WARP; warp++) sums += (uint2)(warp < lane / WARP ? scratch[warp] : 0, scratch[warp]);
    group_barrier();
    return sums;
#endif
    for (uint reach = 1; reach < GROUP; reach *= 2) {
        scratch[lane] = sum;
        group_barrier();
        sum += lane >= reach ? scratch[lane - reach] : 0;
        group_barrier();
    }
    scratch[lane] = sum;
    group_barrier();
    const uint total = scratch[GROUP - 1];
    group_barrier();
    return (uint2)(sum - value, total);
}

// Scans the elements from span.x to span.y in place, and gives their sum.
static inline uint scan_span(global uint *data, uint2 span, local uint *scratch) {
    uint before = 0;
    for (uint tile = span.x; tile < span.y; tile += GROUP) {
        const uint i = tile + get_local_id(0);
        const uint2 sums = group_scan(i < span.y ? data[i] : 0, scratch);
        if (i < span.y) data[i] = before + sums.x;
        before += sums.y;
    }
    return before;
}
