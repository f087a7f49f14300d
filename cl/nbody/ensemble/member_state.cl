// What an ensemble keeps of each member, besides its bodies.
#include "nbody/real.cl"

// The values of `outcome`.
#define SURVIVED 0
#define COLLIDED 1
#define ESCAPED 2
#define DIVERGED 3

typedef struct {
    Real outcome;
    Real time;  // that it has run for
    Real first_energy, energy;
    Real growth;      // the integral of t d ln|tangent|
    Real megno_area;  // the integral of MEGNO's instantaneous value over time
} Member;
