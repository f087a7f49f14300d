// Direct summation that computes each pair once, with NVIDIA's warp instructions.
//
// The bodies form an odd number of blocks. In round d, block b meets block b + d, so every block is
// on each side exactly once. Each round of a launch has its own two rows of `pulls`, one for each
// side. No two warps ever write to one place, so the sums need no atomics and no fixed point, and
// are the same on every run.
#include "nbody/real.cl"
#include "nbody/forces/newton.cl"

#define WARP 32
#define BLOCK (WARP * PER_ITEM)

static inline uint shuffle_word(uint word, uint from) {
    asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, 0xffffffff;" : "+r"(word) : "r"(from));
    return word;
}

static inline Real take_from(Real value, uint from) {
#if DOUBLE
    return as_double((uint2)(shuffle_word(as_uint2(value).x, from), shuffle_word(as_uint2(value).y, from)));
#else
    return as_float(shuffle_word(as_uint(value), from));
#endif
}

static inline Real4 body_at(global const Real4 *position_mass, uint i, uint count) { return i < count ? position_mass[i] : (Real4)(0); }

static inline void add_to(global Real4 *row, uint i, uint count, bool is_fresh, Real3 pull) {
    if (i < count) row[i] = (Real4)(pull, 0) + (is_fresh ? (Real4)(0) : row[i]);
}

static inline bool warp_all(bool flag) {
    uint all;
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.all.pred p, p, 0xffffffff; selp.u32 %0, 1, 0, p; }" : "=r"(all) : "r"((uint)flag));
    return all;
}

// Each of the 32 bodies in the ring visits every lane, and its sum travels with it. This gives the sum
// of the lane's own visitor. If `are_alike`, the sums leave the masses out, which saves two instructions
// of the seventeen.
ALWAYS_INLINE Real3 meet_ring(local const Real4 *ring, const Real4 *own, Real3 *sum, Real soft2, bool are_alike) {
    const uint lane = get_local_id(0), next = (lane + 1) % WARP;
    Real bx = 0, by = 0, bz = 0;
#pragma unroll 2
    for (uint step = 0; step < WARP; step++) {
        const Real4 other = ring[lane + step];
        FOR_MY_TARGETS(k) {
            SEPARATION(Real, other, own[k].x, own[k].y, own[k].z, soft2);
            const Real inverse = inverse_root(r2), cube = inverse * inverse * inverse;
            const Real on_mine = are_alike ? cube : other.w * cube, on_theirs = are_alike ? cube : own[k].w * cube;
            sum[k] += on_mine * (Real3)(dx, dy, dz);
            bx -= on_theirs * dx, by -= on_theirs * dy, bz -= on_theirs * dz;
        }
        bx = take_from(bx, next), by = take_from(by, next), bz = take_from(bz, next);
    }
    return (Real3)(bx, by, bz);
}

// Whether the whole block has this mass. The lane's first body in it is `first`.
static inline bool all_have_mass(global const Real4 *position_mass, uint first, uint count, Real mass) {
    bool has_it = true;
    FOR_MY_TARGETS(k) has_it &= body_at(position_mass, first + k * WARP, count).w == mass;
    return warp_all(has_it);
}

kernel __attribute__((reqd_work_group_size(WARP, 1, 1))) void
pairs_sum(global const Real4 *restrict position_mass, uint count, uint blocks, uint first_round, Real soft2,
          global Real4 *restrict pulls) {
    // Held twice over, so that a lane can read round the ring without wrapping its index.
    local Real4 ring[2 * WARP];
    const uint lane = get_local_id(0), block = get_group_id(0) % blocks, slot = get_group_id(0) / blocks;
    const uint round = first_round + slot, mine = block * BLOCK + lane, theirs = (block + round) % blocks * BLOCK + lane;
    global Real4 *my_row = pulls + 2 * slot * count, *their_row = my_row + count;
    const Real my_mass = body_at(position_mass, mine - lane, count).w, their_mass = body_at(position_mass, theirs - lane, count).w;
    const bool are_alike = all_have_mass(position_mass, mine, count, my_mass) && all_have_mass(position_mass, theirs, count, their_mass);

    Real4 own[PER_ITEM];
    Real3 sum[PER_ITEM];
    FOR_MY_TARGETS(k) {
        own[k] = body_at(position_mass, mine + k * WARP, count);
        sum[k] = 0;
    }
#pragma unroll 1
    for (uint j = theirs; j < theirs + BLOCK; j += WARP) {
        ring[lane] = ring[lane + WARP] = body_at(position_mass, j, count);
        barrier(CLK_LOCAL_MEM_FENCE);
        const Real3 pull = are_alike ? my_mass * meet_ring(ring, own, sum, soft2, true) : meet_ring(ring, own, sum, soft2, false);
        // In round 0 a block meets itself, and its own side has every pull already.
        add_to(their_row, j, count, first_round == 0, round > 0 ? pull : (Real3)(0));
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    FOR_MY_TARGETS(k) add_to(my_row, mine + k * WARP, count, first_round == 0, are_alike ? their_mass * sum[k] : sum[k]);
}
