// The accurate method for close encounters. A step is taken by 1 to STAGES leapfrogs, and the results are
// extrapolated to infinitely many, which is of order 10 (Chin, Celest. Mech. 106, 2010).
#include "nbody/reals.cl"

#define STAGES 5

// The weight of the result of this many leapfrogs.
ALWAYS_INLINE Real stage_weight(uint leapfrogs) {
    return leapfrogs == 1 ? 1. / 8640 : leapfrogs == 2 ? -64. / 945 : leapfrogs == 3 ? 6561. / 4480
         : leapfrogs == 4 ? -16384. / 2835 : 390625. / 72576;
}

// A step is at most this part of the shortest time in which a pair orbits or passes.
#define EXTRAPOLATED_PART 0.3
// Bodies that close in overlap by no more than this part of their radii before they are found to touch.
#define OVERLAP 1e-4

// The square of the rate that a step must keep up with, for a pair at the offset d that moves at w.
ALWAYS_INLINE Reals passing_rate2(Vectors d, Vectors w, Reals gm, Reals soft2) {
    const Reals inverse = inverse_roots(inners(d, d) + soft2);
    return most(gm * inverse, inners(w, w)) * inverse * inverse * (1 / (EXTRAPOLATED_PART * EXTRAPOLATED_PART));
}

// The square of 1 over the least time in which they could touch, if their radii add up to `reach`.
ALWAYS_INLINE Reals closing_rate2(Reals distance, Vectors w, Reals reach) {
    const Reals gap = most(distance - reach, OVERLAP * reach);
    return inners(w, w) / (gap * gap);
}

// The next step, as one of the equal ones that would fill the time that is `left`.
ALWAYS_INLINE Reals next_step(Reals left, Reals rate2) { return left / most(ceil(left * sqrt(rate2)), 1); }

// A step below this part of a sub-interval means that two points have met, and counts as a blow-up.
#define SHORTEST_PART 1e-15
