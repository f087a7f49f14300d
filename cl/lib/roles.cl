// Each particle's role on a rank. The host sets DIVIDED if the run has several ranks.
#ifndef DIVIDED
#define DIVIDED 0
#endif

#define ROLE_HALO 0       // a copy of another rank's, which is only read
#define ROLE_INTERIOR 1   // its own, and sure to stay so and to be in no other's halo
#define ROLE_BOUNDARY 2   // its own, but perhaps to be sent
#define ROLE_UNCLAIMED 3  // just made by every rank, and to be kept by the one whose region it is in

// A kernel that takes these is launched for the boundary, and then for the interior while the boundary is being sent.
#define PASS_ARGUMENTS global const uchar *roles, uint pass

// Whether a cluster of particles is handled in this pass. It is in the boundary's pass if any member is on the
// boundary, in the interior's if any other member is the rank's own, and otherwise in neither.
static inline bool are_in_pass(PASS_ARGUMENTS, uint first, uint count) {
    if (!DIVIDED) return true;
    uint role = ROLE_HALO;
    for (uint k = 0; k < count; k++) role = roles[first + k] > role ? roles[first + k] : role;
    return role == pass;
}
