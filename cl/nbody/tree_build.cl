// Building the tree. No kernel waits on another work-group, so it is safe on any device.
#include "nbody/curve.cl"
#include "nbody/softening.cl"
#include "nbody/tree.cl"

// Bodies whose softenings are far apart go into different branches, by CLASS_BITS of their softness's exponent, since
// a node or a group is quickest with one softening throughout.
kernel void tree_keys(global const Real4 *position_mass, global const Real *softenings, uint count, global ulong *keys) {
    const uint i = get_global_id(0);
    if (i >= count) return;
    const ulong branch = (as_uint((float)SOFTNESS(softenings, i)) >> 23) % (1u << CLASS_BITS);
    keys[i] = branch << 3 * KEY_BITS | key_of(convert_float3(position_mass[i].xyz), 1);
}

static inline float4 residual_of(Real4 exact, float softness) {
    return (float4)(convert_float3(exact.xyz - to_real3(convert_float3(exact.xyz))), softness);
}

kernel void tree_gather(global const uint *order, uint count, global const Real4 *position_mass, global const Real *softenings,
                        global float4 *sorted, global float4 *residuals) {
    const uint i = get_global_id(0);
    if (i >= count) return;
    const Real4 body = position_mass[order[i]];
    sorted[i] = convert_float4(body);
    if (HAS_RESIDUALS) residuals[i] = residual_of(body, SOFTNESS(softenings, order[i]));
}

// One leaf starts in each run of LEAF bodies, where the keys differ most. So the number of leaves is
// fixed, and they still end where large cells do.
kernel void tree_cut(global const ulong *keys, uint count, uint leaves, global uint *starts, global ulong *leaf_keys) {
    const uint leaf = get_global_id(0);
    if (leaf > leaves) return;
    uint start = min(leaf * LEAF, count);
    if (leaf > 0 && leaf < leaves) {
        ulong widest = 0;
        for (uint i = leaf * LEAF; i < min((leaf + 1) * LEAF, count); i++) {
            const ulong gap = keys[i] ^ keys[i - 1];
            if (gap > widest) widest = gap, start = i;
        }
    }
    starts[leaf] = start;
    if (leaf < leaves) leaf_keys[leaf] = keys[start];
}

// The moments of some bodies. Massless ones leave no trace. Their softness is kept in w.
typedef struct {
    Real4 centre;     // w: the mass
    float3 low;       // their bounding box
    float4 high;      // w: the greatest
    float4 diagonal;  // the second moments about the centre, over the mass
    float4 mixed;     // xy, xz, yz; w: the mean
} Moments;

static inline void moments_clear(Moments *moments) {
    moments->centre = 0.0f, moments->diagonal = moments->mixed = 0.0f;
    moments->low = INFINITY, moments->high = (float4)((float3)(-INFINITY), 0.0f);
}

// By the parallel axis theorem, in a form with nothing to cancel.
static inline void moments_add(Moments *moments, Real4 centre, float3 low, float4 high, float4 diagonal, float4 mixed) {
    if (centre.w == 0.0f) return;
    const Real mass = moments->centre.w + centre.w;
    const float added = (float)centre.w / (float)mass, kept = (float)moments->centre.w / (float)mass;
    const float4 d = (float4)(convert_float3(centre.xyz - moments->centre.xyz), OWN_SOFTENING ? mixed.w - moments->mixed.w : 0.0f);
    moments->diagonal = kept * moments->diagonal + added * diagonal + kept * d * added * d;
    moments->mixed = kept * moments->mixed + added * mixed + kept * (float4)(d.xxy, 0.0f) * added * d.yzzw;
    moments->centre = (Real4)(added > kept ? centre.xyz - to_real3(kept * d.xyz) : moments->centre.xyz + to_real3(added * d.xyz), mass);
    moments->low = low < moments->low ? low : moments->low;
    moments->high = high > moments->high ? high : moments->high;
}

static inline void moments_add_run(Moments *moments, global const Moments *multipoles, uint first, uint end) {
    for (global const Moments *it = multipoles + first; it < multipoles + end; it++)
        moments_add(moments, it->centre, it->low, it->high, it->diagonal, it->mixed);
}

// `multipoles` holds the leaves' moments, then those of each FAN leaves, then of each FAN of those, and
// so on. Any run of leaves is a few entries from each of these tiers.
#define FAN 8

kernel void tree_leaves(global const float4 *sorted, global const float4 *residuals, global const uint *starts, uint leaves,
                        global Moments *multipoles) {
    const uint leaf = get_global_id(0);
    if (leaf >= leaves) return;
    Moments moments;
    moments_clear(&moments);
    for (uint i = starts[leaf]; i < starts[leaf + 1]; i++) {
        const float3 p = sorted[i].xyz;
        const float softness = SOFTNESS_IN(residuals, i);
        moments_add(&moments, (Real4)(DOUBLE ? to_real3(p) + to_real3(residuals[i].xyz) : to_real3(p), (Real)sorted[i].w), p,
                    (float4)(p, softness), 0.0f, (float4)(0.0f, 0.0f, 0.0f, softness));
    }
    multipoles[leaf] = moments;
}

kernel void tree_tier(global Moments *multipoles, uint below, uint size_below) {
    const uint k = get_global_id(0);
    if (k >= size_below / FAN) return;
    Moments moments;
    moments_clear(&moments);
    moments_add_run(&moments, multipoles + below, k * FAN, (k + 1) * FAN);
    multipoles[below + size_below + k] = moments;
}

// How many leading bits two leaves share. Equal keys are told apart by their indices.
static inline int shared_bits(global const ulong *keys, int leaves, int a, int b) {
    if (b < 0 || b >= leaves) return -1;
    return keys[a] != keys[b] ? (int)clz(keys[a] ^ keys[b]) : 64 + clz(a ^ b);
}

// The way in which inner node k's leaves run from leaf k.
static inline int direction_of(global const ulong *keys, int leaves, int k) {
    return shared_bits(keys, leaves, k, k + 1) > shared_bits(keys, leaves, k, k - 1) ? 1 : -1;
}

// The farthest leaf from k in a direction that shares more than `bits` with it.
static inline int last_sharing(global const ulong *keys, int leaves, int k, int direction, int bits) {
    int reach = 1, gone = 0;
    while (shared_bits(keys, leaves, k, k + reach * direction) > bits) reach *= 2;
    for (reach /= 2; reach > 0; reach /= 2)
        gone += shared_bits(keys, leaves, k, k + (gone + reach) * direction) > bits ? reach : 0;
    return k + gone * direction;
}

kernel void tree_nodes(global const ulong *keys, global const uint *starts, global const Moments *multipoles, int leaves,
                       global TreeNode *nodes, global float4 *residuals) {
    const int id = get_global_id(0);
    if (id >= 2 * leaves - 1) return;
    // Leaves and inner nodes take different paths, so each kind is kept together.
    const bool is_inner = id >= leaves;
    const int k = is_inner ? id - leaves : id;
    int low = k, high = k;
    TreeNode node;
    node.children = 0;
    if (is_inner) {
        const int direction = direction_of(keys, leaves, k);
        const int other = last_sharing(keys, leaves, k, direction, shared_bits(keys, leaves, k, k - direction));
        low = min(k, other), high = max(k, other);
        const int split = last_sharing(keys, leaves, low, 1, shared_bits(keys, leaves, low, high));
        node.children = pack_children(split, split > low, split + 1 < high);
    }
    node.first = starts[low], node.end = starts[high + 1];

    Moments moments;
    moments_clear(&moments);
    for (uint first = low, end = high + 1, tier = 0, size = leaves; first < end; tier += size, size /= FAN) {
        const uint from = min((first + FAN - 1) / FAN * FAN, end), to = max(end / FAN * FAN, from);
        moments_add_run(&moments, multipoles + tier, first, from);
        moments_add_run(&moments, multipoles + tier, to, end);
        first = from / FAN, end = to / FAN;
    }
    node.centre = convert_float4(moments.centre);
    // The box of no bodies is inside out. Testing for that in a branch crashes PoCL 6.0's compiler.
    const float3 corner = fmax(fmax(moments.high.xyz - node.centre.xyz, node.centre.xyz - moments.low), 0.0f);
    const float trace = moments.diagonal.x + moments.diagonal.y + moments.diagonal.z;
    // Unequal Plummer softenings spoil the moments as a greater size would.
    const float unevenness = OWN_SOFTENING && !SPLINE ? sqrt(moments.diagonal.w) : 0.0f, spread = trace + unevenness;
    node.radius = sqrt(dot3(corner, corner) + unevenness) + rounding_at(node.centre.xyz);
    node.error_bound = spread > 0.0f && node.radius > 0.0f
                           ? native_exp2(0.4f * (native_log2(node.centre.w) + native_log2(spread) + native_log2(node.radius)))
                           : 0.0f;
    node.diagonal = (float4)(3.0f * moments.diagonal.xyz, 1.5f * trace);
    node.xy = 3.0f * moments.mixed.x, node.xz = 3.0f * moments.mixed.y, node.yz = 3.0f * moments.mixed.z;
    nodes[2 * k + is_inner] = node;
    const float greatest = sqrt(moments.diagonal.w) > 1e-5f * moments.high.w ? -moments.high.w : moments.high.w;
    if (HAS_RESIDUALS) residuals[2 * k + is_inner] = residual_of(moments.centre, SPLINE ? greatest : moments.mixed.w);
}
