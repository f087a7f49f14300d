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

// Where this group's first key with each digit goes. Every group adds up the lower digits for itself,
// which costs less than another launch.
static inline void find_first_places(local uint *next, global const uint *places, global const uint *totals, local uint *scratch) {
    uint lower = 0;
    for (uint tile = 0; tile < DIGITS; tile += GROUP) {
        const uint d = tile + get_local_id(0);
        const uint2 sums = group_scan(totals[d], scratch);
        next[d] = lower + sums.x + places[d * get_num_groups(0) + get_group_id(0)];
        lower += sums.y;
    }
}

#define MOVE_ARGUMENTS                                                                                    \
    global const Key *keys, global const uint *order, uint count, uint shift, global const uint *places, \
        global const uint *totals, global Key *keys_out, global uint *order_out

#if GROUP == 1

GROUP_KERNEL void sort_move(MOVE_ARGUMENTS) {
    local uint next[DIGITS], scratch[GROUP];
    find_first_places(next, places, totals, scratch);
    FOR_MY_SHARE(i, count) {
        const uint place = next[digit_of(keys[i], shift)]++;
        keys_out[place] = keys[i];
        order_out[place] = shift > 0 ? order[i] : i;
    }
}

#else

// A group sorts a tile of ROWS x GROUP keys in local memory first, so that it writes runs and not single keys.
#define ROWS 8
#define WORDS ((GROUP + 31) / 32)
#define FOR_EACH_ROW(row) _Pragma("unroll") for (uint row = 0; row < ROWS; row++)

GROUP_KERNEL void sort_move(MOVE_ARGUMENTS) {
    local uint next[DIGITS], in_tile[DIGITS], scratch[GROUP];
    local Key tile_keys[ROWS * GROUP];
    // For each digit, one bit for each item whose key in this row has it. An item's rank among its equals
    // is the number of bits before its own, whatever order the atomics ran in. Later it holds the tile's order.
    local uint holders[WORDS * DIGITS];
    const uint me = get_local_id(0), word = me / 32, bit = 1u << me % 32;
    find_first_places(next, places, totals, scratch);

    const uint2 chunk = my_chunk(count);
    for (uint tile = chunk.x; tile < chunk.y; tile += ROWS * GROUP) {
        const uint size = min(chunk.y - tile, (uint)(ROWS * GROUP));
        Key key[ROWS];
        uint origin[ROWS], rank[ROWS];
        FOR_EACH_ROW(row) {
            const uint i = tile + min(row * GROUP + me, size - 1);
            key[row] = keys[i], origin[row] = shift > 0 ? order[i] : i;
        }
        FOR_MY_DIGITS(d) {
            in_tile[d] = 0;
            for (uint w = 0; w < WORDS; w++) holders[w * DIGITS + d] = 0;
        }
        group_barrier();
        FOR_EACH_ROW(row) {
            const bool present = row * GROUP + me < size;
            const uint digit = digit_of(key[row], shift);
            if (present) atomic_or(&holders[word * DIGITS + digit], bit);
            group_barrier();
            uint before = 0, equals = 0;
            for (uint w = 0; w < WORDS; w++) {
                const uint bits = holders[w * DIGITS + digit];
                before += w < word ? popcount(bits) : w == word ? popcount(bits & (bit - 1)) : 0;
                equals += popcount(bits);
            }
            rank[row] = in_tile[digit] + before;
            group_barrier();
            if (present && before == 0) {
                in_tile[digit] = rank[row] + equals;
                for (uint w = 0; w < WORDS; w++) holders[w * DIGITS + digit] = 0;
            }
            group_barrier();
        }
        // From each digit's count to where it starts in the tile. `next` moves on past the tile.
        uint lower = 0;
        for (uint d = me; d < DIGITS; d += GROUP) {
            const uint2 sums = group_scan(in_tile[d], scratch);
            next[d] += in_tile[d];
            in_tile[d] = lower + sums.x;
            lower += sums.y;
        }
        group_barrier();
        FOR_EACH_ROW(row) if (row * GROUP + me < size) {
            const uint k = in_tile[digit_of(key[row], shift)] + rank[row];
            tile_keys[k] = key[row], holders[k] = origin[row];
        }
        group_barrier();
        for (uint k = me; k < size; k += GROUP) {
            const uint digit = digit_of(tile_keys[k], shift), end = digit + 1 < DIGITS ? in_tile[digit + 1] : size;
            keys_out[next[digit] - (end - k)] = tile_keys[k];
            order_out[next[digit] - (end - k)] = holders[k];
        }
        group_barrier();
    }
}

#endif
