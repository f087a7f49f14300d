// Sums over neighbours for a cluster: CLUSTER particles that follow one another in the grid's order.
//
// They are close together, so one search serves them all. It copies the particles that are in reach of
// their bounding box into a tile, and every member then meets every particle of the tile, with no branch
// and no idle lane. This is the cluster-pair method of Pall and Hess (Comput. Phys. Commun. 184, 2013).
// A warp takes one cluster. On a GPU, several of its items share each member and divide the tile among
// them. On a CPU, the members are the lanes of a vector. The order is fixed, so sums are reproducible.
//
// With CLUSTER = 1 each item searches alone, which is quicker where there are few neighbours.
// The host defines CLUSTER and EACH. It sets WRAPS if any axis is periodic, and NARROW if one is so short
// that a particle may be near two members by different images.
#if CLUSTER == 1
#define ONE_LANE
#endif
#include "lib/grid.cl"
#include "lib/roles.cl"
#include "lib/warp.cl"

// An array element for each member: its first three numbers, and its fourth.
typedef struct {
    Lanes3 vector;
    Lanes scalar;
} Members;

// A particle that may be within the radius of some members. The caller tests the distance.
typedef struct {
    Lanes3 offset;   // from each member
    Lanes served;    // 1 for the members that this part of the search is for, and otherwise 0
    float4 position, value;  // its elements of the two arrays that are searched
} Candidate;

ALWAYS_INLINE Candidate candidate_at(const Grid *grid, Lanes3 from, Lanes served, float4 position, float4 value, bool finds_image) {
    const Lanes3 d = lanes_towards(from, position.xyz);
    const Lanes3 nearest = {GRID_NEAREST(d.x, grid, x), GRID_NEAREST(d.y, grid, y), GRID_NEAREST(d.z, grid, z)};
    Candidate candidate = {d, served, position, value};
    if (finds_image) candidate.offset = nearest;
    return candidate;
}

// Makes a declaration that lasts for the statement that follows.
#define WITH(name, declaration) for (bool name##_once = true; name##_once;) for (declaration; name##_once; name##_once = false)

#if CLUSTER == 1

typedef struct {
    uint first, size;
} Cluster;

#define CLUSTER_KERNEL kernel
#define DECLARE_CLUSTER(cluster, count) const Cluster cluster = {get_global_id(0), get_global_id(0) < (count)}

ALWAYS_INLINE Members cluster_load(Cluster cluster, global const float4 *array) {
    const float4 element = array[cluster.size > 0 ? cluster.first : 0];
    const Members loaded = {{element.x, element.y, element.z}, element.w};
    return loaded;
}

#define FOR_EACH_PAIR(other, cluster, places, grid, starts, positions, values)                                \
    WITH(other##_from, const float3 other##_from = lane_of3(cluster_load(cluster, places).vector, 0))             \
    if (cluster.size > 0 && grid_is_findable(other##_from)) FOR_EACH_CANDIDATE(other##_j, grid, starts, other##_from) \
    WITH(other, const Candidate other = candidate_at(grid, lanes_repeat(other##_from), 1.0f, positions[other##_j], values[other##_j], WRAPS)) \
    if (lanes_dot(other.offset, other.offset) < (grid)->origin.w * (grid)->origin.w)

#define cluster_total(cluster, x) (x)
#define FOR_MY_MEMBERS(k, cluster) for (uint k = 0; k < cluster.size; k++)

#else

// How many items share a member.
#define SHARERS (WARP * LANES / CLUSTER)
// The tile is used up in batches, of which each item meets EACH particles.
#define BATCH (EACH * SHARERS)
#define TILE (64 + 8 * EACH)
#define RUNS_AT_ONCE 32
// NVIDIA's warps need no barrier, and those of one work-group find one another's neighbours in the cache.
#define WARPS (FOR_NVIDIA ? GROUP / WARP : 1)
// PoCL copies all the code after each barrier that may be skipped, and then takes minutes to build it.
#define ENTERS_EVERY_LOOP (WARP > 1 && !FOR_NVIDIA)

typedef struct {
    float4 position[TILE], value[TILE];
    // The candidates of some runs are numbered as one list. For each run: where it ends in that list, and
    // what turns a number in it into a particle's index.
    uint2 runs[RUNS_AT_ONCE];
    WarpScratch scratch;
} ClusterMemory;

typedef struct {
    uint first, size;
    local ClusterMemory *memory;
} Cluster;

#define CLUSTER_KERNEL kernel __attribute__((reqd_work_group_size(WARPS * WARP, 1, 1)))

ALWAYS_INLINE Cluster cluster_of_warp(uint count, local ClusterMemory *memory) {
    const uint warp = WARPS > 1 ? get_local_id(0) / WARP : 0, first = (get_group_id(0) * WARPS + warp) * CLUSTER;
    const Cluster cluster = {first < count ? first : 0, min(sub_sat(count, first), (uint)CLUSTER), memory + warp};
    return cluster;
}

// Gives this warp its cluster of the first `count` particles. It may be empty.
#define DECLARE_CLUSTER(cluster, count)          \
    local ClusterMemory cluster##_memory[WARPS]; \
    const Cluster cluster = cluster_of_warp(count, cluster##_memory)

// The member in an item's first lane.
static inline uint my_member(void) { return warp_item() % CLUSTER; }

ALWAYS_INLINE Members cluster_load(Cluster cluster, global const float4 *array) {
    LaneArray x, y, z, w;
    FOR_EACH_LANE(lane) {
        const float4 element = array[cluster.first + (my_member() + lane < cluster.size ? my_member() + lane : 0)];
        x.each[lane] = element.x, y.each[lane] = element.y, z.each[lane] = element.z, w.each[lane] = element.w;
    }
    const Members loaded = {{x.all, y.all, z.all}, w.all};
    return loaded;
}

// A cluster that spans a gap, or the end of a row of cells, is searched for in parts.
typedef struct {
    Lanes3 from;
    Lanes served;
    uint end;               // of the part's members
    float3 middle, extent;  // their bounding box
    int runs_done, runs;    // of the part's walk
    uint taken, listed;     // candidates
    uint run;               // that holds this item's last candidate
    uint filled, padded;    // places in the tile
    bool has_runs_left;
} ClusterSearch;

ALWAYS_INLINE ClusterSearch cluster_search(Cluster cluster, global const float4 *places) {
    ClusterSearch search;
    search.from = cluster_load(cluster, places).vector, search.served = 0.0f, search.middle = search.extent = 0.0f;
    search.end = search.runs_done = search.runs = search.taken = search.listed = search.run = search.filled = search.padded = 0;
    search.has_runs_left = ENTERS_EVERY_LOOP || cluster.size > 0;
    return search;
}

// Chooses the next members to search for together. Such a part is at most four radii across, which the host assumes
// when it sets NARROW.
ALWAYS_INLINE void begin_part(ClusterSearch *search, Cluster cluster, global const float4 *places, const Grid *grid) {
    const uint first = search->end++;
    const float radius = grid->origin.w;
    const float3 leader = places[cluster.first + first].xyz, centre = leader + (float3)(radius, 0.0f, 0.0f);
    float3 low = leader, high = leader;
    bool fits = true;
#pragma unroll
    for (uint later = 1; later < CLUSTER; later++) {
        const uint k = first + later;
        const float3 p = places[cluster.first + (k < cluster.size ? k : first)].xyz, d = magnitude3(p - centre);
        fits &= (k < cluster.size) & (d.x < 2.0f * radius) & (d.y < 2.0f * radius) & (d.z < 2.0f * radius);
        if (fits) low = lesser3(p, low), high = greater3(p, high), search->end++;
    }
    search->served = my_member() + LANE_INDICES - first < search->end - first ? (Lanes)(1.0f) : (Lanes)(0.0f);
    // The middle is rounded, so the box is taken a little larger.
    search->middle = 0.5f * (low + high), search->extent = 0.5f * (high - low) + 0x1p-21f * magnitude3(search->middle);
    search->runs_done = 0;
}

// Lists the candidates of the next runs. Where rows may wrap, each counts as two runs.
ALWAYS_INLINE void list_runs(ClusterSearch *search, Cluster cluster, global const float4 *places, const Grid *grid,
                             global const uint *starts) {
    if (search->runs_done >= search->runs) begin_part(search, cluster, places, grid);
    GridWalk walk = grid_walk_round(grid, search->middle - search->extent, search->middle + search->extent);
    const int may_wrap = grid_may_wrap(grid, &walk);
    search->runs = (!ENTERS_EVERY_LOOP || cluster.size > 0) && grid_is_findable(search->middle) ? walk.along_y.count * walk.along_z.count << may_wrap : 0;
    search->listed = search->taken = search->run = 0;
    warp_barrier();
    for (int k = 0; k < RUNS_AT_ONCE && (WARP == 32 || search->runs_done < search->runs); k += WARP, search->runs_done += WARP) {
        const int number = search->runs_done + warp_item(), row = number >> may_wrap;
        walk.z = row / (uint)walk.along_y.count, walk.y = row - walk.z * walk.along_y.count;
        const uint4 both = number < search->runs ? grid_runs(grid, starts, &walk) : (uint4)(0);
        const uint2 run = number & may_wrap ? both.zw : both.xy, before = warp_scan(run.y - run.x, &cluster.memory->scratch);
        const uint end = search->listed + before.x + (run.y - run.x);
        cluster.memory->runs[k + warp_item()] = (uint2)(end, run.y - end);
        search->listed += before.y;
    }
}

// Fills the tile with the next particles that are within the radius of the part's box. The part's last
// batch is made whole with particles that are near nothing.
ALWAYS_INLINE void fill_tile(ClusterSearch *search, Cluster cluster, const Grid *grid, global const float4 *positions,
                             global const float4 *values) {
    local ClusterMemory *memory = cluster.memory;
    uint filled = search->padded;
    warp_barrier();
    for (; filled <= TILE - WARP && search->taken < search->listed; search->taken += WARP) {
        const uint wanted = search->taken + warp_item(), number = WARP == 1 || wanted < search->listed ? wanted : search->listed - 1;
        uint2 run = memory->runs[search->run];
        while (number >= run.x) run = memory->runs[++search->run];
        const float4 position = positions[number + run.y], value = values[number + run.y];
        float3 image = position.xyz;
        if (WRAPS) image -= grid->period.xyz * GRID_PERIODS(image - search->middle, grid, xyz);
        const float3 gap = greater3(magnitude3(image - search->middle) - search->extent, (float3)(0.0f));
        const bool is_near = (number == wanted) & (dot3(gap, gap) < grid->origin.w * grid->origin.w);
        const uint2 rank = warp_rank(is_near, &memory->scratch);
        // On a CPU a branch costs more than a write that the next candidate will overwrite.
        if (is_near || WARP == 1) {
            memory->position[filled + rank.x] = NARROW ? position : (float4)(image, position.w);
            memory->value[filled + rank.x] = value;
        }
        filled += rank.y;
    }
    const bool is_last = search->taken >= search->listed && search->runs_done >= search->runs;
    search->filled = filled, search->padded = is_last ? (filled + BATCH - 1) / BATCH * BATCH : filled;
#pragma unroll
    for (uint k = 0; k < BATCH; k += WARP) {
        const uint place = filled + k + warp_item();
        if (place < search->padded) memory->position[place] = (float4)(2.0f * GRID_NOWHERE, 0.0f, 0.0f, 0.0f), memory->value[place] = 1.0f;
    }
    warp_barrier();
}

// The kth candidate that this item takes from the tile's last batch.
ALWAYS_INLINE Candidate candidate_in_tile(const ClusterSearch *search, Cluster cluster, const Grid *grid, uint k) {
    const uint place = search->padded - BATCH + warp_item() / CLUSTER + k * SHARERS;
    const Lanes served = NARROW && place >= search->filled ? (Lanes)(0.0f) : search->served;
    return candidate_at(grid, search->from, served, cluster.memory->position[place], cluster.memory->value[place], NARROW);
}

// Runs a statement for each Candidate among the sorted `positions` and `values` that may be within the
// radius of a member at `places`. A member meets itself too. Every item of the warp must run this.
#define FOR_EACH_PAIR(other, cluster, places, grid, starts, positions, values)                                                     \
    for (ClusterSearch search = cluster_search(cluster, places); search.has_runs_left;                                             \
         search.has_runs_left = search.runs_done < search.runs || search.end < cluster.size)                                       \
        for (bool more = (list_runs(&search, cluster, places, grid, starts), ENTERS_EVERY_LOOP || search.listed + search.padded > 0); \
             more; more = search.taken < search.listed)                                                                            \
            for (fill_tile(&search, cluster, grid, positions, values); search.padded >= BATCH; search.padded -= BATCH)             \
                _Pragma("unroll") for (uint other##_k = 0; other##_k < EACH; other##_k++)                                          \
                    WITH(other, const Candidate other = candidate_in_tile(&search, cluster, grid, other##_k))

// Adds up a sum over the items that share a member. Every item of the warp must call this.
ALWAYS_INLINE Lanes cluster_total(Cluster cluster, Lanes x) {
#if SHARERS > 1
    return warp_sum(x, CLUSTER, &cluster.memory->scratch);
#else
    return x;
#endif
}

// Runs a statement once for each member k, in the item whose lane k holds its totals.
#define FOR_MY_MEMBERS(k, cluster) for (uint k = warp_item(); k < cluster.size; k += WARP)

#endif

// A cluster, or an empty one if it belongs to another pass.
ALWAYS_INLINE Cluster cluster_in_pass(Cluster cluster, PASS_ARGUMENTS) {
    cluster.size = are_in_pass(roles, pass, cluster.first, cluster.size) ? cluster.size : 0;
    return cluster;
}

ALWAYS_INLINE Lanes3 cluster_total3(Cluster cluster, Lanes3 v) {
    const Lanes x = cluster_total(cluster, v.x), y = cluster_total(cluster, v.y), z = cluster_total(cluster, v.z);
    const Lanes3 total = {x, y, z};
    return total;
}
