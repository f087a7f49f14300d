// The scene's solids for users' kernels. docs/reference/kernels.md describes them, and they must not change.
#include "lib/obstacles.cl"

// A kernel has these among its arguments, and gives `THE_SOLIDS` to the functions below.
#define SOLIDS global const Collider *solid_shapes, global const MeshNode *solid_nodes, uint2 solid_counts
#define THE_SOLIDS solids_of(solid_shapes, solid_nodes, solid_counts)

typedef Obstacles Solids;

static inline Solids solids_of(global const Collider *shapes, global const MeshNode *nodes, uint2 counts) {
    const Solids solids = {shapes, nodes, counts.x, counts.y};
    return solids;
}

static inline Hit solid_hit(Solids solids, float3 from, float3 to) { return obstacle_hit(&solids, from, to); }

static inline void solid_bounce(Solids solids, float3 before, float3 *p, float3 *v) { obstacle_bounce(&solids, before, p, v); }
