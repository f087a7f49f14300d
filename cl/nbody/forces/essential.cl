// Finding the branches of this rank's tree that each other rank needs: its locally essential tree (Warren and Salmon,
// Supercomputing 1992).
//
// Each rank says where its targets are by a box for each cell of the decomposition. A node that is far enough from all
// of a rank's boxes is sent alone, and marked CLOSED. Any other is sent with its children or its bodies.
#include "lib/regions.cl"
#include "nbody/curve.cl"
#include "nbody/due.cl"
#include "nbody/forces/tolerance.cl"
#include "nbody/softening.cl"
#include "nbody/tree.cl"

// The greatest x, y and z of a cell's targets, then those of -x, -y and -z, of their allowances' negatives, and of their softnesses.
#define EXTREMES 8

// The extremes are kept as whole numbers that are in the order of the floats, and above 0.
static inline uint ordered(float value) { return as_uint(value) >> 31 ? ~as_uint(value) : as_uint(value) | 0x80000000u; }

// Adds the extremes of some bodies to those of their cell, and forgets them.
static inline void note_extremes(uint *found, global uint *extremes, uint cell) {
    for (uint k = 0; k < EXTREMES; k++) {
        if (found[k] > 0) atomic_max(extremes + EXTREMES * cell + k, found[k]);
        found[k] = 0;
    }
}

static inline float3 place_of(float4 body) { return PERIODIC ? convert_float3(wrapped(to_real3(body.xyz))) : body.xyz; }

// An item takes a RUN of bodies. They are in the curve's order, so once one is in the cell of the last, the rest are too.
kernel void essential_bound(WalkParameters walk, global const Calibration *calibration, global const float4 *sorted, global const float4 *residuals,
                            global const uint *order, global const Real4 *field, DUE_ARGUMENTS, global const ulong *cells, uint cell_count,
                            uint grain, global uint *extremes, global float *allowances) {
    const uint first = get_global_id(0) * RUN, end = min(first + RUN, walk.count);
    if (first >= end) return;
    tighten(&walk, calibration);
    const uint last_cell = stretch_holding(key_of(place_of(sorted[end - 1]), grain), cells, cell_count);
    uint cell = UINT_MAX, found[EXTREMES] = {0};
    for (uint i = first; i < end; i++) {
        if (!IS_DUE(order[i])) continue;
        allowances[i] = allowance_of(field + order[i], walk.tolerance, calibration);
        const float3 p = place_of(sorted[i]);
        if (!is_finite3(p)) continue;
        const uint next = cell == last_cell ? cell : stretch_holding(key_of(p, grain), cells, cell_count);
        if (next != cell) note_extremes(found, extremes, cell), cell = next;
        const float values[EXTREMES] = {p.x, p.y, p.z, -p.x, -p.y, -p.z, -allowances[i], SOFTNESS_IN(residuals, i)};
        for (uint k = 0; k < EXTREMES; k++) found[k] = max(found[k], ordered(values[k]));
    }
    note_extremes(found, extremes, cell);
}

// A node that is going to a rank.
typedef struct {
    uint node, rank;
    uint place;  // among the nodes for that rank
    uint link;   // the place of its first child or its first body, or CLOSED
} Export;

// Whether a node is too near any of a rank's targets, which are in the regions from `k` to `end`.
static inline bool must_open(const TreeNode *node, float softness, global const Region *regions, uint k, uint end, const WalkParameters *walk) {
    while (k < end) {
        global const Region *region = regions + k;
        const float gap2 = region_gap2(region, node->centre.xyz, (float3)(0.0f), (float3)(PERIODIC ? SIDE : 0.0f)), radius2 = node->radius * node->radius;
        const float least = NEAR * node->radius + (SPLINE && OWN_SOFTENING ? sqrt(at_least(softness, region->softness)) : 0.0f);
        const bool is_accurate = gap2 > walk->far * radius2 || gap2 >= FARTHER * node->error_bound * region->strictness;
        const bool is_unfelt = PERIODIC && gap2 > (CUTOFF + node->radius) * (CUTOFF + node->radius);
        if (is_unfelt || (is_accurate && gap2 > least * least)) k = region->end;
        else if (region->end > k + 1) k++;
        else return true;
    }
    return false;
}

// Judges the exports at one `depth` of the tree, and lists those at the next after them. `tallies` has the nodes and the bodies
// for each rank, and then the exports at each depth. Those for which there is no `room` are counted but not listed.
// Their order varies from run to run, but a walk follows the links and so does not.
kernel void essential_descend(WalkParameters walk, global const Calibration *calibration, global const TreeNode *nodes,
                              global const float4 *node_residuals, global const Region *regions, global const uint *region_starts,
                              uint ranks, uint depth, uint room, global uint *tallies, global Export *exports) {
    global uint *at_depth = tallies + 2 * ranks;
    uint first = 0;
    for (uint above = 0; above < depth; above++) first += at_depth[above];
    const uint end = first + at_depth[depth];
    tighten(&walk, calibration);
    for (uint k = first + get_global_id(0); k < end && end <= room; k += get_global_size(0)) {
        const Export it = exports[k];
        const TreeNode node = nodes[it.node];
        if (node.centre.w == 0.0f || !must_open(&node, SOFTNESS_IN(node_residuals, it.node), regions, region_starts[it.rank], region_starts[it.rank + 1], &walk)) {
            exports[k].link = CLOSED;
        } else if (it.node % 2 == 0) {
            exports[k].link = atomic_add(tallies + 2 * it.rank + 1, node.end - node.first);
        } else {
            const uint place = atomic_add(tallies + 2 * it.rank, 2), entry = end + atomic_add(at_depth + depth + 1, 2);
            const Export left = {LEFT_CHILD(node.children), it.rank, place, 0}, right = {RIGHT_CHILD(node.children), it.rank, place + 1, 0};
            if (entry + 2 <= room) exports[entry] = left, exports[entry + 1] = right;
            exports[k].link = place;
        }
    }
}

// `starts` has the vector at which each rank's nodes start in the `message`, and that at which its bodies do.
kernel void essential_pack(global const Export *exports, uint count, global const uint2 *starts, global const uint4 *nodes,
                           global const float4 *node_residuals, global const uint4 *sorted, global const float4 *residuals,
                           global uint4 *message, global float4 *message_residuals) {
    if (get_global_id(0) >= count) return;
    const Export it = exports[get_global_id(0)];
    global const uint4 *node = nodes + 4 * (size_t)it.node;
    const uint at = starts[it.rank].x + 4 * it.place, first = node[1].w, size = node[3].w - first;
    const bool has_bodies = it.link != CLOSED && it.node % 2 == 0;
    const uint children = it.link == CLOSED ? CLOSED : has_bodies ? 0 : it.link - it.place, to_bodies = has_bodies ? starts[it.rank].y + it.link - at : 0;
    message[at] = node[0], message[at + 1] = (uint4)(node[1].xy, children, to_bodies);
    message[at + 2] = node[2], message[at + 3] = (uint4)(node[3].xyz, to_bodies + size);
    if (HAS_RESIDUALS) message_residuals[at] = node_residuals[it.node];
    for (uint k = 0; has_bodies && k < size; k++) {
        message[at + to_bodies + k] = sorted[first + k];
        if (HAS_RESIDUALS) message_residuals[at + to_bodies + k] = residuals[first + k];
    }
}
