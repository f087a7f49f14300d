// The curve that orders the bodies, in the tree and among the ranks.
#include "lib/hilbert.cl"
#include "nbody/box.cl"

// Half the side of the curve's cube.
#define EDGE (PERIODIC ? SIDE / 2 : 32.0f)

// Brings all of space into that cube. It is even out to a few typical radii and about logarithmic beyond, so that a far
// escaper takes no resolution from the other bodies. A tighter squeeze would make the outer cells, and so their groups, long and thin.
static inline float3 squeezed(float3 p) {
    const float even = 4.0f, reach = at_least(at_least(fabs(p.x), fabs(p.y)), fabs(p.z));
    if (reach > even && !PERIODIC) {
        const float beyond = even * native_log(reach / even);
        p *= (even + beyond / (1.0f + beyond / (EDGE - even))) / reach;
    }
    return p;
}

static inline ulong key_of(float3 p, uint grain) { return hilbert_key_at((squeezed(p) + EDGE) * ((1 << KEY_BITS) / (2.0f * EDGE)), grain); }
