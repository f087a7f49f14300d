// The tree. It is single precision, but with DOUBLE each position and centre of mass has a second vector,
// its residual, which holds what rounding dropped. Offsets between them are then right however small.
// With OWN_SOFTENING, a residual's w is a body's softness. With Plummer's kernel, a node's is its bodies' mean. With
// the spline it is their greatest, and is negative if they differ.
//
// Bodies are sorted along a Hilbert curve and cut into leaves, about LEAF in each and always fewer than
// twice that. Over the leaves stands a binary radix tree (Karras, HPG 2012). Leaf k is node 2k, and inner
// node k is node 2k + 1. A node's size is measured from its bodies, so the curve decides only the speed,
// never the answer.

#include "nbody/real.cl"

typedef struct {
    float4 centre;      // of mass; w: the mass
    float error_bound;  // (the bound on the first term that its quadrupole leaves out) ^ (2/5)
    float radius;       // to the farthest body
    uint children;      // as `pack_children` has them
    uint first;         // its first body
    float4 diagonal;    // 3 x the second moments over the mass: xx, yy, zz; w: half their sum
    float xy, xz, yz;
    uint end;  // of its bodies
} TreeNode;

// Branches that go to another rank are one array of vectors, which has their nodes and then their leaves' bodies. A node's
// `children` is how many nodes on its two are, or 0 for a leaf, or CLOSED if they were not needed. Its bodies are
// counted from its own first vector. The residuals are an array of the same shape.
#define CLOSED 0xffffffffu

#define RESIDUAL(residuals, i) (DOUBLE ? (residuals)[i].xyz : (float3)(0.0f))
#define SOFTNESS_IN(residuals, i) (OWN_SOFTENING ? as_float(as_uint((residuals)[i].w) & 0x7fffffffu) : 0.0f)
#define HAS_RESIDUALS (DOUBLE || OWN_SOFTENING)

// What a radius about this point must allow for, since it was measured without the residuals.
static inline float rounding_at(float3 p) { return DOUBLE ? 0x1p-23f * (fabs(p.x) + fabs(p.y) + fabs(p.z)) : 0.0f; }

// A node whose leaves part after the leaf `split` has the children `split` and `split + 1`, each of which
// is a leaf or an inner node.
static inline uint pack_children(uint split, bool left_is_inner, bool right_is_inner) { return split << 2 | left_is_inner << 1 | right_is_inner; }
#define LEFT_CHILD(children) ((children) >> 1)
#define RIGHT_CHILD(children) (2 * (((children) >> 2) + 1) + ((children) & 1))
