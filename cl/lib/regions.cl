// A hierarchy of boxes that say where the ranks' particles are, listed depth first.

#define SEVERAL_RANKS 0xffffffffu

typedef struct {
    float3 middle, half_size;
    uint end;   // the place in the list after the last box within this one
    uint rank;  // that all of it belongs to, or SEVERAL_RANKS
    float strictness, softness;  // for opening gravity's tree: the greatest of each among the region's bodies
} Region;

// The squared distance to a region from a box, which has an `extent` on each side of p. A `period` is 0 along an axis that does not repeat.
static inline float region_gap2(global const Region *region, float3 p, float3 extent, float3 period) {
    const float3 straight = fabs(p - region->middle), round = fabs(straight - period);
    const float3 beyond = (round < straight ? round : straight) - region->half_size - extent, gap = beyond > 0.0f ? beyond : (float3)(0.0f);
    return dot3(gap, gap);
}
