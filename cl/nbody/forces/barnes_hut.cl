// Walking the tree. Neighbouring bodies walk together, and open a node if any of them needs to: a
// vector of them on a CPU, a warp on NVIDIA's GPUs, and one work-item's targets elsewhere.
#include "nbody/real.cl"
#include "nbody/forces/newton.cl"
#include "nbody/tree.cl"

#if FOR_CPU
#define LANES 16
typedef float16 Lanes;
typedef int16 Verdict;
#define lanes_root rsqrt16
#define load_lanes(values) vload16(0, values)
#define store_lanes(lanes, values) vstore16(lanes, 0, values)

static inline bool anyone(Verdict verdict) {
    const long4 words = as_long4(verdict.lo | verdict.hi);
    return (words.x | words.y | words.z | words.w) != 0;
}
#else
#define LANES 1
#define LANE_INDICES 0
typedef float Lanes;
typedef int Verdict;
#define lanes_root quick_rsqrt
#define load_lanes(values) values[0]
#define store_lanes(lanes, values) values[0] = lanes

static inline bool anyone(Verdict verdict) {
#if FOR_NVIDIA
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %0, 0; vote.sync.any.pred p, p, 0xffffffff; selp.u32 %0, 1, 0, p; }"
                 : "+r"(verdict));
#endif
    return verdict;
}
#endif

// A body may have an error of `tolerance` times its last acceleration from each node. Its strictness is
// that error to the power -2/5, or 0 where there is no acceleration yet.
kernel void barnes_hut_strictness(global const uint *order, uint count, global const Real4 *field, float tolerance,
                                  global float *body_strictness) {
    const uint i = get_global_id(0);
    if (i >= count) return;
    const float3 a = fabs(convert_float3(field[order[i]].xyz));
    // Scaled, since an escaper's acceleration squared would underflow.
    const float most = at_least(at_least(a.x, a.y), at_least(a.z, 1e-36f));
    body_strictness[i] = tolerance > 0.0f ? native_powr(at_least(tolerance * most * length(a / most), 1e-37f), -0.4f) : 0.0f;
}

typedef struct {
    uint first, end;  // the targets of this launch
    uint root;
    float soft2;
    // Whatever its error, a node is opened within `near` squared radii and accepted beyond `far`.
    float near, far;
} WalkParameters;

// A Node is read as four vectors. `nodes` has that type from the start, since Mesa 22.3 miscompiles
// the cast.
#define WORDS_OF(node) (nodes + 4 * (size_t)(node))

kernel void barnes_hut_walk(global const float4 *restrict nodes, global const float4 *restrict sorted,
                      global const float *restrict body_strictness, global const uint *restrict order, const WalkParameters walk, Real g,
                      global Real4 *restrict field) {
    const uint base = walk.first + get_global_id(0) * (PER_ITEM * LANES);
    // A warp votes, so it can only leave whole.
    if ((FOR_NVIDIA ? base - get_global_id(0) % 32 * PER_ITEM : base) >= walk.end) return;
    Lanes x[PER_ITEM], y[PER_ITEM], z[PER_ITEM], strictness[PER_ITEM], ax[PER_ITEM], ay[PER_ITEM], az[PER_ITEM];
    float values[4][LANES];
    FOR_MY_TARGETS(k) {
        for (uint lane = 0; lane < LANES; lane++) {
            const uint i = min(base + k * LANES + lane, walk.end - 1);
            const float4 body = sorted[i];
            values[0][lane] = body.x, values[1][lane] = body.y, values[2][lane] = body.z, values[3][lane] = body_strictness[i];
        }
        x[k] = load_lanes(values[0]), y[k] = load_lanes(values[1]), z[k] = load_lanes(values[2]);
        strictness[k] = load_lanes(values[3]);
        ax[k] = ay[k] = az[k] = 0.0f;
    }

    for (uint at = walk.root; at != NO_NODE;) {
        global const float4 *words = WORDS_OF(at);
        const float4 centre = words[0], links = words[1], diagonal = words[2], mixed = words[3];
        const uint skip = as_uint(links.z), child = as_uint(links.w), first = as_uint(mixed.w);
        const float error_bound = links.x, radius2 = links.y, near = radius2 * walk.near, far = radius2 * walk.far;
        Verdict must_open = 0;
        FOR_MY_TARGETS(k) {
            SEPARATION(Lanes, centre, x[k], y[k], z[k], walk.soft2);
            const Lanes wanted = error_bound * strictness[k], held = wanted < far ? wanted : far;
            must_open |= r2 < (held > near ? held : near);
        }
        if (POTENTIAL) {
            // Softening lets a node be accepted from inside, where a body would feel its own potential.
            const uint end = skip == NO_NODE ? NO_NODE : as_uint(WORDS_OF(skip)[3].w);
            if (first < base + PER_ITEM * LANES && base < end) must_open = -1;
        }

        if (!anyone(must_open)) {
            // The softened potential, expanded to the quadrupole.
            FOR_MY_TARGETS(k) {
                SEPARATION(Lanes, centre, x[k], y[k], z[k], walk.soft2);
                const Lanes inverse = lanes_root(r2), inverse2 = inverse * inverse;
                const Lanes ex = dx * inverse2, ey = dy * inverse2, ez = dz * inverse2;
                const Lanes wx = diagonal.x * ex + mixed.x * ey + mixed.y * ez;
                const Lanes wy = mixed.x * ex + diagonal.y * ey + mixed.z * ez;
                const Lanes wz = mixed.y * ex + mixed.z * ey + diagonal.z * ez;
                const Lanes along = wx * ex + wy * ey + wz * ez;
                if (POTENTIAL) {
                    ax[k] += centre.w * inverse * (1.0f + 0.5f * along - (1.0f / 3) * diagonal.w * inverse2);
                } else {
                    const Lanes strength = centre.w * inverse * inverse2, stretch = 2.5f * along + (1.0f - diagonal.w * inverse2);
                    ax[k] += strength * (stretch * dx - wx), ay[k] += strength * (stretch * dy - wy), az[k] += strength * (stretch * dz - wz);
                }
            }
            at = skip;
        } else if (at & 1) {
            at = child;
        } else {
#pragma unroll 2
            for (uint j = first; j < child; j++) {
                const float4 source = sorted[j];
                FOR_MY_TARGETS(k) PULL(Lanes, lanes_root, source, x[k], y[k], z[k], (base + k * LANES + LANE_INDICES == j),
                                       walk.soft2, ax[k], ay[k], az[k]);
            }
            at = skip;
        }
    }

    FOR_MY_TARGETS(k) {
        store_lanes(ax[k], values[0]), store_lanes(ay[k], values[1]), store_lanes(az[k], values[2]);
        for (uint lane = 0, i = base + k * LANES; lane < LANES && i < walk.end; lane++, i++) {
            if (POTENTIAL) field[order[i]].w = -g * values[0][lane];
            else field[order[i]] = g * (Real4)(values[0][lane], values[1][lane], values[2][lane], 0);
        }
    }
}
