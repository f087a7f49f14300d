// Gravity by a multipole method. One warp finds the field of a group of neighbouring bodies.
//
// Its items walk the tree together, judging one node in each lane. Far nodes go into the group's local
// expansion, nearer ones act on each body through their quadrupoles, and the nearest leaves act body by
// body. Each of the three waits in a queue until there is a whole BATCH of it, so that no lane is idle.
// In a box they walk it again for each image that is near.
//
// With IMPORTED, they walk the branches that other ranks have sent, and add to the field that this rank's own tree gave.
#include "nbody/real.cl"
#include "nbody/forces/acceptance.cl"
#include "nbody/forces/expansions.cl"
#include "nbody/forces/tolerance.cl"
#include "nbody/tree.cl"

// A TreeNode is read as four vectors. `nodes` has that type from the start, since Mesa 22.3 miscompiles
// the cast.
#define WORDS_OF(node) (nodes + 4 * (size_t)(node))
#define RESIDUAL_PLACE(node) (IMPORTED ? 4 * (node) : (node))

// No tree is deeper than this, so the stack always has room to go on one node at a time.
#define DEEPEST 96
#define STACK (DEEPEST + 16 * BATCH + 32)

typedef struct {
    float4 tile[PER_ITEM > 3 ? TARGETS : 3 * BATCH];
    float4 residuals[HAS_RESIDUALS ? TARGETS : 1];
    Parts parts;
    WarpScratch scratch;
    uint stack[STACK + 2], expansions[2 * BATCH], quadrupoles[2 * BATCH], bodies[BATCH + BATCH * 2 * LEAF];
    float series[TERMS];
} WalkMemory;

// How much is on the stack and in each queue.
typedef struct {
    uint stack, expansions, quadrupoles, bodies;
} Waiting;

#define COUNT_OF(counts, verdict) ((counts) >> (verdict) & ((verdict) == BODIES ? 0x7ff : 0x7f))

ALWAYS_INLINE Waiting added(Waiting to, uint counts) {
    const Waiting sum = {to.stack + COUNT_OF(counts, OPEN), to.expansions + COUNT_OF(counts, EXPAND),
                         to.quadrupoles + COUNT_OF(counts, QUADRUPOLE), to.bodies + COUNT_OF(counts, BODIES)};
    return sum;
}

// Makes room for what each item's verdict adds, and gives this item's places. `size` is its node's bodies.
ALWAYS_INLINE Waiting make_room(Waiting *waiting, uint verdict, uint size, local WarpScratch *scratch) {
    const Waiting before = *waiting;
#if WARP == 1
    waiting->stack += 2 * (verdict == OPEN), waiting->expansions += verdict == EXPAND;
    waiting->quadrupoles += verdict == QUADRUPOLE, waiting->bodies += verdict == BODIES ? size : 0;
    return before;
#else
    const uint2 counts = warp_scan(verdict == IGNORE ? 0 : (verdict == BODIES ? size : verdict == OPEN ? 2 : 1) << verdict, scratch);
    *waiting = added(before, counts.y);
    return added(before, counts.x);
#endif
}

// Judges the nodes on the top of the stack, and puts each where its verdict sends it.
ALWAYS_INLINE void judge_top(Waiting *waiting, local WalkMemory *memory, global const float4 *nodes, global const float4 *node_residuals,
                             global const float4 *sorted, global const uint *places, const Group *group, const WalkParameters *walk) {
    const int room = STACK - DEEPEST - (int)waiting->stack;
    const uint most = room < 1 ? 1 : room < BATCH ? room : BATCH, taken = waiting->stack < most ? waiting->stack : most;
    waiting->stack -= taken;
    LaneArray x, y, z, mass, radius, error_bound, softness;
    LaneInts index, children, first, end, is_leaf;
    warp_barrier();
    FOR_EACH_LANE(lane) {
        const uint k = warp_item() * LANES + lane, node = memory->stack[waiting->stack + (k < taken ? k : 0)];
        const float4 centre = PERIODIC ? WORDS_OF(node)[0] + (float4)(group->shift, 0.0f) : WORDS_OF(node)[0], links = WORDS_OF(node)[1];
        softness.each[lane] = OWN_SOFTENING ? node_residuals[RESIDUAL_PLACE(node)].w : 0.0f;
        x.each[lane] = centre.x, y.each[lane] = centre.y, z.each[lane] = centre.z, mass.each[lane] = k < taken ? centre.w : 0.0f;
        error_bound.each[lane] = links.x, radius.each[lane] = links.y, index.each[lane] = node;
        children.each[lane] = as_int(links.z), first.each[lane] = as_int(links.w), end.each[lane] = as_int(WORDS_OF(node)[3].w);
        is_leaf.each[lane] = ~node & 1;  // one by one, since Oclgrind tests the low bits of a vector wrongly
        if (IMPORTED) first.each[lane] += 4 * node, end.each[lane] += 4 * node, is_leaf.each[lane] = as_int(links.z) <= 0;
    }
    const Nodes judged = {{x.all, y.all, z.all}, mass.all, radius.all, error_bound.all, softness.all, first.all, end.all, is_leaf.all};
    const LaneInts verdicts = {judge(&judged, group, &memory->parts, sorted, places, walk->soft2, walk->far)};
    const LaneInts left = {IMPORTED ? index.all + children.all : LEFT_CHILD(children.all)}, right = {IMPORTED ? left.all + 1 : RIGHT_CHILD(children.all)};
    warp_barrier();
    FOR_EACH_LANE(lane) {
        // The rank that closed a node has found it far enough from every one of these bodies.
        const bool is_closed = IMPORTED && children.each[lane] == CLOSED && verdicts.each[lane] == BODIES;
        const uint verdict = is_closed ? QUADRUPOLE : verdicts.each[lane], size = end.each[lane] - first.each[lane];
        const Waiting place = make_room(waiting, verdict, size, &memory->scratch);
        // On a CPU a branch costs more than a write that the next node will overwrite.
        if (verdict == OPEN || WARP == 1) memory->stack[place.stack] = left.each[lane], memory->stack[place.stack + 1] = right.each[lane];
        if (verdict == EXPAND || WARP == 1) memory->expansions[place.expansions] = index.each[lane];
        if (verdict == QUADRUPOLE || WARP == 1) memory->quadrupoles[place.quadrupoles] = index.each[lane];
        if (verdict == BODIES)
#pragma unroll
            for (uint k = 0; k < 2 * LEAF; k++)
                if (k < size || WARP == 1) memory->bodies[(size_t)place.bodies + k] = first.each[lane] + k;
    }
    warp_barrier();
}

// Takes a batch from the end of a queue, or what is left of it. Gives its size.
ALWAYS_INLINE uint take_batch(uint *waiting) {
    const uint size = *waiting < BATCH ? *waiting : BATCH;
    *waiting -= size;
    return size;
}

// Each lane adds one of `count` nodes to a series of its own.
ALWAYS_INLINE void expand(Lanes *series, local const uint *queue, uint count, global const float4 *nodes,
                          global const float4 *node_residuals, const Group *group, float soft2) {
    LaneArray x, y, z, mass, xx, yy, zz, xy, xz, yz, softness;
    FOR_EACH_LANE(lane) {
        const uint k = warp_item() * LANES + lane;
        const uint node = queue[k < count ? k : 0];
        const float4 diagonal = WORDS_OF(node)[2], mixed = WORDS_OF(node)[3];
        float4 centre = WORDS_OF(node)[0], residual = HAS_RESIDUALS ? node_residuals[RESIDUAL_PLACE(node)] : (float4)(0.0f);
        shift_to_image(group, &centre, &residual);
        const float3 d = (group->middle - centre.xyz) - RESIDUAL(&residual, 0);
        softness.each[lane] = SOFTNESS_IN(&residual, 0);
        x.each[lane] = d.x, y.each[lane] = d.y, z.each[lane] = d.z, mass.each[lane] = k < count ? centre.w : 0.0f;
        xx.each[lane] = diagonal.x, yy.each[lane] = diagonal.y, zz.each[lane] = diagonal.z;
        xy.each[lane] = mixed.x, xz.each[lane] = mixed.y, yz.each[lane] = mixed.z;
    }
    const Lanes3 offset = {x.all, y.all, z.all};
    const Lanes moments[6] = {xx.all, yy.all, zz.all, xy.all, xz.all, yz.all};
    add_to_expansion(series, offset, mass.all, moments, group->radius, PAIR_SOFT2(Lanes, soft2, softness.all, GROUP_SOFTNESS(group)));
}

// Adds up the lanes' series, eight terms at a time, by way of the empty stack.
ALWAYS_INLINE void total_series(const Lanes *series, local WalkMemory *memory) {
#pragma unroll
    for (int first = 0; first < TERMS; first += 8) {
        warp_barrier();
#pragma unroll
        for (int k = 0; k < 8; k++)
            FOR_EACH_LANE(lane)
                memory->stack[k * (BATCH + 1) + warp_item() * LANES + lane] = as_uint(lane_of(series[first + k < TERMS ? first + k : 0], lane));
        warp_barrier();
        FOR_MY_PLACES(k, TERMS - first < 8 ? TERMS - first : 8) {
            float sum = 0.0f;
            for (uint lane = 0; lane < BATCH; lane++) sum += as_float(memory->stack[k * (BATCH + 1) + lane]);
            memory->series[first + k] = sum;
        }
    }
    warp_barrier();
}

// Runs a statement for each of this item's targets k and each place j of the tile, up to a `count` that is
// rounded up to a multiple of `run`. A CPU has registers for only one target's sums.
#if FOR_CPU
#define FOR_EACH_MEETING(k, j, count, run) FOR_MY_TARGETS(k) _Pragma("unroll 2") for (uint j = 0; j < (count); j++)
#else
#define FOR_EACH_MEETING(k, j, count, run)                      \
    for (uint j##_first = 0; j##_first < (count); j##_first += run) \
        _Pragma("unroll") for (uint j = j##_first; j != j##_first + run; j++) FOR_MY_TARGETS(k)
#endif

// The offset to a place in the tile, and the mass there. Then their softening.
#define IN_TILE(k, j) offset_to(at[k], tile[j].xyz, RESIDUAL(memory.residuals, j)), tile[j].w
#define SOFT2_IN_TILE(k, j) PAIR_SOFT2(Lanes, walk.soft2, at[k].softness, SOFTNESS_IN(memory.residuals, j))

// Puts a body or a node at a place in the tile.
ALWAYS_INLINE void put_in_tile(local WalkMemory *memory, uint j, const Group *group, float4 point, global const float4 *residuals, uint index) {
    float4 residual = HAS_RESIDUALS ? residuals[index] : (float4)(0.0f);
    shift_to_image(group, &point, &residual);
    memory->tile[j] = point;
    if (HAS_RESIDUALS) memory->residuals[j] = residual;
}

// Puts on the empty stack the next of the walk's roots, or those of the next image. `done` counts the two.
ALWAYS_INLINE void begin_next_roots(Waiting *waiting, local WalkMemory *memory, global const uint *roots, const WalkParameters *walk, Group *group, uint2 *done) {
    const uint count = IMPORTED ? walk->root : 1;
    if (PERIODIC && done->x == count) {
        uint image = done->y;
        *done = (uint2)(find_next_image(group, &image) ? 0 : count, 0);
        done->y = image;
    }
    waiting->stack = count - done->x < BATCH ? count - done->x : BATCH;
    FOR_MY_PLACES(k, waiting->stack) memory->stack[k] = IMPORTED ? roots[done->x + k] : walk->root;
    done->x += waiting->stack;
}

// With ONLY_DUE, `places` lists the targets window by window, and the potential is not found. The `sources` are the targets unless
// they are IMPORTED. The field then no longer holds the last accelerations, so `allowances` has what followed from those.
kernel __attribute__((reqd_work_group_size(WARP, 1, 1))) void
multipole_walk(global const float4 *restrict nodes, global const float4 *restrict node_residuals,
               global const float4 *restrict sorted, global const float4 *restrict residuals, global const uint *restrict order,
               global const uint *restrict places, WalkParameters walk,
               global const Calibration *restrict calibration, Real g, global Real4 *restrict field,
               global const float4 *restrict sources, global const float4 *restrict source_residuals, global const uint *restrict roots,
               global const float *restrict allowances, global uint *restrict work) {
    if (ONLY_DUE && places[(walk.first_group + get_group_id(0)) * TARGETS] == NO_PLACE) return;
    tighten(&walk, calibration);

    local WalkMemory memory;
    local float4 *tile = memory.tile;
    const uint mine = warp_item() * LANES;
    Group group;
    group.first = (walk.first_group + get_group_id(0)) * TARGETS, group.end = min(group.first + TARGETS, walk.count);
    if (ONLY_DUE) group.end = end_of_listed(places, group.first, group.end);
    group.own_first = ONLY_DUE || IMPORTED ? 0 : group.first, group.own_end = ONLY_DUE || IMPORTED ? 0 : group.end, group.shift = 0.0f;
    FOR_MY_PLACES(k, TARGETS) {
        const bool is_there = group.first + k < group.end;
        const uint i = PLACE_OF(is_there ? group.first + k : group.end - 1);
        // A place past the last body must not read that body's field, which another item writes.
        const float allowed = !is_there ? MAXFLOAT : IMPORTED ? allowances[i] : allowance_of(field + order[i], walk.tolerance, calibration);
        tile[k] = (float4)(sorted[i].xyz, allowed);
        if (HAS_RESIDUALS) memory.residuals[k] = residuals[i];
    }
    measure_group(&group, &memory.parts, tile, walk.tolerance > 0.0f);
    measure_softness(&group, memory.residuals);

    Places at[PER_ITEM];
    Field sums[PER_ITEM];
    FOR_MY_TARGETS(k) {
        const uint first = k * BATCH + mine;
        at[k].rounded = lanes_of_vectors(tile + first);
        if (DOUBLE) at[k].residual = lanes_of_vectors(memory.residuals + first);
        LaneArray softness;
        FOR_EACH_LANE(lane) softness.each[lane] = SOFTNESS_IN(memory.residuals, first + lane);
        at[k].softness = softness.all;
        for (uint place = first; place < first + LANES; place++)
            tile[place].w = group.own_first + place < group.own_end ? sorted[group.first + place].w : 0.0f;
        sums[k].x = sums[k].y = sums[k].z = sums[k].potential = 0.0f;
    }
    warp_barrier();
    // The group's own bodies.
    if (!ONLY_DUE && !IMPORTED) FOR_EACH_MEETING(k, j, TARGETS, 2) add_body(&sums[k], IN_TILE(k, j), SOFT2_IN_TILE(k, j), mine + LANE_INDICES == j - k * BATCH);

    Lanes series[TERMS];
#pragma unroll
    for (int term = 0; term < TERMS; term++) series[term] = 0.0f;
    Waiting waiting = {0, 0, 0, 0};
    uint2 done = 0;
    uint batches = ONLY_DUE || IMPORTED ? 0 : TARGETS / BATCH;
    begin_next_roots(&waiting, &memory, roots, &walk, &group, &done);
    do {
        judge_top(&waiting, &memory, nodes, node_residuals, sorted, places, &group, &walk);
        const uint enough = waiting.stack > 0 ? BATCH : 1;
        while (waiting.expansions >= enough) {
            const uint count = take_batch(&waiting.expansions);
            batches++;
            expand(series, memory.expansions + waiting.expansions, count, nodes, node_residuals, &group, walk.soft2);
        }
        while (waiting.quadrupoles >= enough) {
            const uint count = take_batch(&waiting.quadrupoles);
            batches += 3;
            FOR_MY_PLACES(j, count) {
                const uint node = memory.quadrupoles[waiting.quadrupoles + j];
                put_in_tile(&memory, j, &group, WORDS_OF(node)[0], node_residuals, RESIDUAL_PLACE(node));
                tile[BATCH + j] = WORDS_OF(node)[2], tile[2 * BATCH + j] = WORDS_OF(node)[3];
            }
            warp_barrier();
            FOR_EACH_MEETING(k, j, count, 1) add_quadrupole(&sums[k], IN_TILE(k, j), tile[BATCH + j], tile[2 * BATCH + j], SOFT2_IN_TILE(k, j));
            warp_barrier();
        }
        while (waiting.bodies >= enough) {
            const uint count = take_batch(&waiting.bodies);
            batches++;
            FOR_MY_PLACES(j, BATCH) {
                const uint i = memory.bodies[waiting.bodies + (j < count ? j : 0)];
                const bool is_left_out = j >= count || (i >= group.own_first && i < group.own_end);
                put_in_tile(&memory, j, &group, (float4)(sources[i].xyz, is_left_out ? 0.0f : sources[i].w), source_residuals, i);
            }
            warp_barrier();
            FOR_EACH_MEETING(k, j, count, 4) add_body(&sums[k], IN_TILE(k, j), SOFT2_IN_TILE(k, j), 0);
            warp_barrier();
        }
        if ((PERIODIC || IMPORTED) && waiting.stack == 0) begin_next_roots(&waiting, &memory, roots, &walk, &group, &done);
    } while (waiting.stack > 0);
    if (DIVIDED && warp_item() == 0) atomic_add(work, batches / 4);

    total_series(series, &memory);
    FOR_MY_TARGETS(k) {
        add_expansion(&sums[k], memory.series, offset_to(at[k], group.middle, (float3)(0.0f)), group.radius);
        for (uint lane = 0, i = group.first + k * BATCH + mine; lane < LANES && i < group.end; lane++, i++) {
            const Real4 found = g * (Real4)(lane_of(sums[k].x, lane), lane_of(sums[k].y, lane), lane_of(sums[k].z, lane), -lane_of(sums[k].potential, lane));
            global Real4 *own = field + order[PLACE_OF(i)];
            const Real4 whole = IMPORTED ? *own + found : found;
            if (ONLY_DUE) *own = (Real4)(whole.xyz, 0);
            else if (walk.only_potential) own->w = whole.w;
            else *own = whole;
        }
    }
}
