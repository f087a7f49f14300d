// Exclusive prefix sums of unsigned integers, in place, in two launches.

// The sum of `value` over the items before this one in the group, and over all of them.
static inline uint2 group_scan(uint value, local uint *scratch) {
    const uint lane = get_local_id(0);
    uint sum = value;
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

GROUP_KERNEL void scan_totals(global const uint *data, uint count, global uint *totals) {
    local uint scratch[GROUP];
    uint sum = 0;
    FOR_MY_SHARE(i, count) sum += data[i];
    sum = group_scan(sum, scratch).y;
    if (get_local_id(0) == 0) totals[get_group_id(0)] = sum;
}

GROUP_KERNEL void scan_chunks(global uint *data, uint count, global const uint *totals) {
    local uint scratch[GROUP];
    uint before = 0;
    for (uint g = get_local_id(0); g < get_group_id(0); g += GROUP) before += totals[g];
    before = group_scan(before, scratch).y;

    const uint2 chunk = my_chunk(count);
    for (uint tile = chunk.x; tile < chunk.y; tile += GROUP) {
        const uint i = tile + get_local_id(0);
        const uint2 sums = group_scan(i < chunk.y ? data[i] : 0, scratch);
        if (i < chunk.y) data[i] = before + sums.x;
        before += sums.y;
    }
}
