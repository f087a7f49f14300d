// The Barnes-Hut tree, which is single precision whatever the bodies are.
//
// Bodies are sorted along a Hilbert curve and cut into leaves, about LEAF in each. Over the leaves
// stands a binary radix tree (Karras, HPG 2012). Leaf k is node 2k, and inner node k is node 2k + 1.
// A node's size is measured from its bodies, so the curve decides only the speed, never the answer.

#define NO_NODE 0xffffffffu

typedef struct {
    float4 centre;     // of mass; w: the mass
    float error_bound;   // (the bound on the first term left out) ^ (2/5)
    float radius2;     // to the farthest body
    uint skip, child;  // the next node if this one is accepted, and if it is opened
    float4 diagonal;   // 3 x the second moments over the mass: xx, yy, zz; w: half their sum
    float xy, xz, yz;
    uint first;  // its first body
} TreeNode;
