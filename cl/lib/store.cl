// Removing particles from a store's arrays, and adding them. Each particle's new place comes from a
// prefix sum and not from an atomic, so the order is the same on every run and every device.
#include "lib/population.cl"
#include "lib/scan.cl"

// An array's elements are moved as a whole number of these.
#if WORD_BYTES == 16
typedef uint4 Word;
#elif WORD_BYTES == 4
typedef uint Word;
#else
typedef uchar Word;
#endif

#define REMOVED 0xffffffffu

// Replaces each flag in `places` by the particle's rank among the survivors of its group's chunk, or
// by REMOVED, and counts those survivors.
GROUP_KERNEL void store_rank(global const Population *population, global uint *places, global uint *chunk_starts) {
    local uint scratch[GROUP];
    const uint2 chunk = my_chunk(population->live);
    uint before = 0;
    for (uint tile = chunk.x; tile < chunk.y; tile += GROUP) {
        const uint i = tile + get_local_id(0);
        const bool survives = i < chunk.y && places[i] != 0;
        const uint2 sums = group_scan(survives, scratch);
        if (i < chunk.y) places[i] = survives ? before + sums.x : REMOVED;
        before += sums.y;
    }
    if (get_local_id(0) == 0) chunk_starts[get_group_id(0)] = before;
}

// One group turns the chunks' counts into where each starts. The total goes after the last.
GROUP_KERNEL void store_scan(global uint *chunk_starts, uint chunks) {
    local uint scratch[GROUP];
    const uint total = scan_span(chunk_starts, (uint2)(0, chunks), scratch);
    if (get_local_id(0) == 0) chunk_starts[chunks] = total;
}

static inline void copy_element(global Word *to, uint place, global const Word *from, uint i, uint words) {
    for (uint k = 0; k < words; k++) to[(size_t)place * words + k] = from[(size_t)i * words + k];
}

GROUP_KERNEL void store_gather_survivors(global const Population *population, global const uint *places,
                                         global const uint *chunk_starts, global const Word *array, uint words,
                                         global Word *spare) {
    FOR_MY_SHARE(i, population->live)
        if (places[i] != REMOVED) copy_element(spare, chunk_starts[get_group_id(0)] + places[i], array, i, words);
}

kernel void store_copy_back(global const uint *chunk_starts, uint chunks, global const Word *spare, uint words,
                            global Word *array) {
    const uint i = get_global_id(0);
    if (i < chunk_starts[chunks]) copy_element(array, i, spare, i, words);
}

kernel void store_shrink(global const uint *chunk_starts, uint chunks, global Population *population) {
    if (get_global_id(0) == 0) population->live = chunk_starts[chunks];
}

static inline uint count_that_fits(global const Population *population, uint capacity, global const Population *newborn) {
    return min(newborn->live, capacity - population->live);
}

// `id_word` is where an element has its id, or is `words` if it has none.
kernel void store_append(global const Population *population, uint capacity, global const Population *newborn,
                         global const Word *newborn_array, uint words, uint id_word, global Word *array) {
    const uint i = get_global_id(0), place = population->live + i;
    if (i >= count_that_fits(population, capacity, newborn)) return;
    copy_element(array, place, newborn_array, i, words);
    if (id_word < words) array[(size_t)place * words + id_word] = (Word)(population->next_id + i);
}

kernel void store_grow(global Population *population, uint capacity, global const Population *newborn) {
    if (get_global_id(0) > 0) return;
    const uint added = count_that_fits(population, capacity, newborn);
    population->live += added;
    population->next_id += added;
    population->overflow += newborn->live - added;
}

// In a message each particle has `stride` words, of which this array's are those from `first_word` on.
#define MESSAGE_ARGUMENTS uint count, uint words, uint first_word, uint stride, global Word *array, global Word *message

kernel void store_pack(global const ulong *places, MESSAGE_ARGUMENTS) {
    const uint i = get_global_id(0);
    if (i < count) copy_element(message + (size_t)i * stride + first_word, 0, array, (uint)places[i], words);
}

kernel void store_unpack(uint first, MESSAGE_ARGUMENTS) {
    const uint i = get_global_id(0);
    if (i < count) copy_element(array, first + i, message + (size_t)i * stride + first_word, 0, words);
}
