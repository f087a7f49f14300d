// One pass of a stable radix sort. Each group counts the digits in its chunk; each digit's counts are
// scanned; then each group moves its chunk to the places so found.
#include "lib/scan.cl"

#if KEY_BITS == 64
typedef ulong Key;
#else
typedef uint Key;
#endif

#define DIGITS 256
#define FOR_MY_DIGITS(d) for (uint d = get_local_id(0); d < DIGITS; d += GROUP)

static inline uint digit_of(Key key, uint shift) { return key >> shift & (DIGITS - 1); }

GROUP_KERNEL void sort_count(global const Key *keys, uint count, uint shift, global uint *places) {
    local uint histogram[DIGITS];
    FOR_MY_DIGITS(d) histogram[d] = 0;
    group_barrier();
    FOR_MY_SHARE(i, count) {
#if GROUP == 1
        histogram[digit_of(keys[i], shift)]++;
#else
        atomic_inc(&histogram[digit_of(keys[i], shift)]);
#endif
    }
    group_barrier();
    FOR_MY_DIGITS(d) places[d * get_num_groups(0) + get_group_id(0)] = histogram[d];
}

// One group for each digit.
GROUP_KERNEL void sort_scan(global uint *places, uint chunks, global uint *totals) {
    local uint scratch[GROUP];
    const uint first = get_group_id(0) * chunks, total = scan_span(places, (uint2)(first, first + chunks), scratch);
    if (get_local_id(0) == 0) totals[get_group_id(0)] = total;
}

// The same with one item for each digit, where there are too few chunks to share among a group.
kernel void sort_scan_few(global uint *places, uint chunks, global uint *totals) {
    const uint digit = get_global_id(0);
    if (digit >= DIGITS) return;
    uint total = 0;
    for (uint i = digit * chunks; i < (digit + 1) * chunks; i++) {
        const uint count = places[i];
        places[i] = total;
        total += count;
    }
    totals[digit] = total;
}

#define WORDS ((GROUP + 31) / 32)

GROUP_KERNEL void sort_move(global const Key *keys, global const uint *order, uint count, uint shift,
                            global const uint *places, global const uint *totals, global Key *keys_out,
                            global uint *order_out) {
    local uint next[DIGITS], scratch[GROUP];
    // Every group adds up the lower digits for itself, which costs less than another launch.
    uint lower = 0;
    for (uint tile = 0; tile < DIGITS; tile += GROUP) {
        const uint d = tile + get_local_id(0);
        const uint2 sums = group_scan(totals[d], scratch);
        next[d] = lower + sums.x + places[d * get_num_groups(0) + get_group_id(0)];
        lower += sums.y;
    }
#if GROUP > 1
    // For each digit, one bit for each item of the tile that holds it. An item's rank among its
    // equals is the number of bits before its own, whatever order the atomics ran in.
    local uint holders[WORDS][DIGITS];
    const uint word = get_local_id(0) / 32, bit = 1u << get_local_id(0) % 32;
    FOR_MY_DIGITS(d) for (uint w = 0; w < WORDS; w++) holders[w][d] = 0;
#endif
    group_barrier();

    const uint2 chunk = my_chunk(count);
    for (uint tile = chunk.x; tile < chunk.y; tile += GROUP) {
        const uint i = tile + get_local_id(0);
        const bool present = i < chunk.y;
        const Key key = present ? keys[i] : 0;
        const uint origin = present && shift > 0 ? order[i] : i;
        const uint digit = digit_of(key, shift);
#if GROUP == 1
        const uint place = next[digit]++;
#else
        if (present) atomic_or(&holders[word][digit], bit);
        group_barrier();
        uint rank = 0, equals = 0;
        for (uint w = 0; w < WORDS; w++) {
            const uint bits = holders[w][digit];
            rank += w < word ? popcount(bits) : w == word ? popcount(bits & (bit - 1)) : 0;
            equals += popcount(bits);
        }
        const uint place = next[digit] + rank;
        group_barrier();
        if (present && rank == 0) {
            next[digit] = place + equals;
            for (uint w = 0; w < WORDS; w++) holders[w][digit] = 0;
        }
        group_barrier();
#endif
        if (present) {
            keys_out[place] = key;
            order_out[place] = origin;
        }
    }
}
