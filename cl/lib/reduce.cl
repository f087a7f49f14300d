// Sums and maxima over particles, in a fixed order.
//
// A caller's GROUP_KERNEL folds its share of the particles into one Accumulator for each column, and
// hands each to `reduce_put`. The host then launches `reduce_finish`.

// A number held as the sum of two floats, which carries about 48 bits without double precision.
typedef float2 Accumulator;

#define NO_SUM ((Accumulator)(0.0f, 0.0f))
#define NO_MAX ((Accumulator)(-INFINITY, 0.0f))

// Knuth's two-sum keeps what rounding drops.
static inline Accumulator compensated_merge(Accumulator a, Accumulator b) {
    const float sum = a.x + b.x, from_b = sum - a.x;
    const float rest = ((a.x - (sum - from_b)) + (b.x - from_b)) + (a.y + b.y);
    const float high = sum + rest;
    return (Accumulator)(high, rest - (high - sum));
}

static inline Accumulator compensated_add(Accumulator sum, float term) { return compensated_merge(sum, (Accumulator)(term, 0.0f)); }

// Unlike `fmax`, this keeps a NaN.
static inline Accumulator running_max(Accumulator most, float value) {
    return value > most.x || value != value ? (Accumulator)(value, 0.0f) : most;
}

static inline Accumulator accumulator_merge(Accumulator a, Accumulator b, bool is_max) {
    return is_max ? running_max(a, b.x) : compensated_merge(a, b);
}

// Folds the group's accumulators into one. Every item of the group must call this, and the two below.
static inline Accumulator group_fold(Accumulator mine, bool is_max, local Accumulator *scratch) {
    const uint lane = get_local_id(0);
    scratch[lane] = mine;
    for (uint reach = GROUP / 2; reach > 0; reach /= 2) {
        group_barrier();
        if (lane < reach) scratch[lane] = accumulator_merge(scratch[lane], scratch[lane + reach], is_max);
    }
    group_barrier();
    const Accumulator folded = scratch[0];
    group_barrier();
    return folded;
}

static inline void reduce_put(global Accumulator *partials, uint column, Accumulator mine, bool is_max,
                              local Accumulator *scratch) {
    const Accumulator folded = group_fold(mine, is_max, scratch);
    if (get_local_id(0) == 0) partials[column * get_num_groups(0) + get_group_id(0)] = folded;
}

// The total of a column, from what `chunks` groups put in it.
static inline Accumulator reduce_total(global const Accumulator *partials, uint column, uint chunks, bool is_max,
                                       local Accumulator *scratch) {
    Accumulator mine = is_max ? NO_MAX : NO_SUM;
    for (uint c = get_local_id(0); c < chunks; c += GROUP)
        mine = accumulator_merge(mine, partials[column * chunks + c], is_max);
    return group_fold(mine, is_max, scratch);
}

// One group for each column. Columns from `first_max` on are maxima; the others are sums.
GROUP_KERNEL void reduce_finish(global const Accumulator *partials, uint chunks, uint first_max,
                                global Accumulator *totals) {
    local Accumulator scratch[GROUP];
    const uint column = get_group_id(0);
    const Accumulator total = reduce_total(partials, column, chunks, column >= first_max, scratch);
    if (get_local_id(0) == 0) totals[column] = total;
}
