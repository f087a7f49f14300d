// What the block steps keep within a sub-interval. Between sub-intervals they keep nothing.
#include "nbody/real.cl"

// A sub-interval has END ticks, and a step of level n has END >> n.
#define DEEPEST 58
#define END (1ul << DEEPEST)
// The level of the first step, which has no length.
#define UNSTARTED 63

// The values of `pairing`, in the first body of a pair.
#define SINGLE 0
#define RESOLVED 1     // the others feel its two bodies
#define UNPERTURBED 2  // the others feel one point, and its orbit is Kepler's

// Two bodies are a pair while each has the other as `partner` and they have the same `tick`. The first then holds
// the motion of their centre of mass. The second holds its motion relative to the first, with only the
// perturbation as its acceleration.
typedef struct {
    Real3 acceleration, jerk;
    ulong tick;
    uint level, pairing;
    int partner, contact;
    ulong padding;
} BlockBody;

// The block step that is under way. Two of these alternate.
typedef struct {
    ulong now;
    uint deepest;  // of the levels that its bodies take next
    uint due;      // how many bodies and pairs it has
} Block;

typedef struct {
    Real start, length;  // of the sub-interval
    Real fraction;       // the square root of Aarseth's parameter
    Real has_pairs;
} BlockInterval;
