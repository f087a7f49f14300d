// Finding which rank owns each particle, and which others need a copy of it in their halos.
#include "lib/hilbert.cl"
#include "lib/population.cl"
#include "lib/random.cl"
#include "lib/regions.cl"
#include "lib/roles.cl"

typedef struct {
    float3 low, high;  // of the domain; a particle outside it counts as being at the nearest point within
    float3 period;
    float density;     // of the curve's cells, for each unit of length
    float reach;       // of a halo, or 0 where none is wanted
    float short_reach; // the same, for the runs of particles that have it
    uint rank, ranks;
    uint grain;        // the side of the largest cubes of cells that no splitter cuts
} Space;

static inline float3 within(const Space *space, float3 p) { return p < space->low ? space->low : p > space->high ? space->high : p; }
static inline ulong key_in(const Space *space, float3 p, uint grain) { return hilbert_key_at((p - space->low) * space->density, grain); }

// A particle that is nowhere, or not finite, stays with its rank.
static inline bool is_somewhere(float3 p) { return fabs(p.x) + fabs(p.y) + fabs(p.z) < 0x1p59f; }

// The index of the first leaf region, from `k` on, that is within `reach` of a box round p and belongs to neither of
// the ranks in `passed_over`. If there is none, it gives `count`.
static inline uint next_near(const Space *space, global const Region *regions, uint count, uint k, float3 p, float3 extent,
                             float reach, uint2 passed_over) {
    while (k < count) {
        global const Region *region = regions + k;
        const bool is_wanted = region->rank != passed_over.x && region->rank != passed_over.y;
        if (!is_wanted || region_gap2(region, p, extent, space->period) > reach * reach) k = region->end;
        else if (region->end > k + 1) k++;
        else break;
    }
    return k;
}

// The key of one particle from each of `samples` equal runs.
kernel void exchange_sample(const Space space, global const float4 *places, uint own, uint samples, global ulong *keys) {
    const uint k = get_global_id(0);
    if (k >= samples) return;
    const uint bits = random_bits((uint4)(k, own, 0, 0), (uint2)(0)).x;
    keys[k] = key_in(&space, within(&space, places[(k * (ulong)own + bits % own) / samples].xyz), 1);
}

// The roles of particles that have been sorted: `order` says where each was in the store, whose own come first.
// The space's reach includes the farthest that one can move before it is sent. An item takes a RUN of them, which lie
// close together, and they are all on the boundary if their box is.
kernel void exchange_classify(const Space space, global const Region *regions, uint region_count, global const Population *own,
                              global const Population *present, uint capacity, global const uint *order, global const float4 *sorted,
                              global uchar *roles) {
    const uint first = get_global_id(0) * RUN, end = min(first + RUN, capacity), live = min(end, present->live);
    float3 low = space.high, high = space.low;
    for (uint i = first; i < live; i++) {
        const float3 p = within(&space, sorted[i].xyz);
        low = p < low ? p : low, high = p > high ? p : high;
    }
    const bool is_near = next_near(&space, regions, region_count, 0, 0.5f * (low + high), 0.5f * (high - low), space.reach, (uint2)(space.rank)) < region_count;
    for (uint i = first; i < end; i++) roles[i] = i >= live || order[i] >= own->live ? ROLE_HALO : is_near ? ROLE_BOUNDARY : ROLE_INTERIOR;
}

// The roles of particles in the store's order, of which only those from `first` to `end` may be sent.
kernel void exchange_offer(global const Population *own, uint capacity, uint first, uint end, global uchar *roles) {
    const uint i = get_global_id(0);
    if (i < capacity) roles[i] = i >= own->live ? ROLE_HALO : i >= first && i < end ? ROLE_BOUNDARY : ROLE_INTERIOR;
}

// `counts` has the particles in each of the messages, which are the migrants to each rank and then the halo copies for each.
// Their sum follows. The list is in no fixed order until the host sorts it.
static inline void send(uint place, uint message, uint ranks, global uint *counts, uint room, global ulong *list) {
    const uint entry = atomic_inc(counts + 2 * ranks);
    atomic_inc(counts + message);
    if (entry < room) list[entry] = (ulong)message << 32 | place;
}

// Lists what is to be sent, and flags what is to be kept. Until the store is compacted, all its places count as living.
kernel void exchange_route(const Space space, global const ulong *splitters, global const Region *regions, uint region_count,
                           global const float4 *places, global const uchar *roles, global const uchar *has_short_reach, uint capacity,
                           global Population *population, global uint *keep, global uint *counts, uint room, global ulong *list) {
    const uint i = get_global_id(0);
    if (i >= capacity) return;
    if (i == 0) population->live = capacity;
    keep[i] = roles[i] != ROLE_HALO;
    if (roles[i] < ROLE_BOUNDARY || !is_somewhere(places[i].xyz)) return;
    const float3 p = within(&space, places[i].xyz);
    const uint owner = stretch_holding(key_in(&space, p, space.grain), splitters, space.ranks);
    keep[i] = owner == space.rank;
    if (owner != space.rank && roles[i] == ROLE_UNCLAIMED) return;
    if (owner != space.rank) send(i, owner, space.ranks, counts, room, list);
    const float reach = roles[i] == ROLE_BOUNDARY && has_short_reach[i / RUN] ? space.short_reach : space.reach;
    // The regions are in the order of their ranks, so none is sent two copies.
    for (uint k = 0, last = owner; reach > 0.0f && (k = next_near(&space, regions, region_count, k, p, (float3)(0.0f), reach, (uint2)(owner, last))) < region_count;)
        last = regions[k].rank, send(i, space.ranks + last, space.ranks, counts, room, list);
}

// Updates the counts after `all` the received particles have been appended. The first of them, as many as `arrived`,
// now belong to this rank, and the rest are its halo.
kernel void exchange_admit(uint arrived, uint all, global Population *own, global Population *present) {
    if (get_global_id(0) > 0) return;
    present->live = own->live + all;
    own->live += arrived;
}
