// What the kernels of the Wisdom-Holman map share with the host.
#include "nbody/real.cl"

typedef struct {
    Real3 position, velocity;  // of the barycentre
    Real gm, radius;           // of the primary
    Real padding[2];
    uint planets;              // that were there at the start of the launch
    uint listed;               // how many of them have been put on the list
    uint rest[6];
} Centre;

typedef struct {
    Real start, dt;  // the step with the number n begins at start + n dt
    Real first;      // the number of this launch's first
    Real usual_dt;   // which the last step of a run may fall short of
    uint count;
    uint is_last;  // whether the bodies' true positions and velocities are wanted after this launch
} MapSteps;

// A planet between two steps, measured from the primary, for the tracers. Those of one time are followed by the
// primary itself, whose acceleration leaves out the planets' gravity.
typedef struct {
    Real4 position_gm, velocity_radius, acceleration_reach;
} Waypoint;
