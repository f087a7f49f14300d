// What each particle is to a rank, in a run that the host says is DIVIDED among several.
#ifndef DIVIDED
#define DIVIDED 0
#endif

#define ROLE_HALO 0       // a copy of another rank's, which is only read
#define ROLE_INTERIOR 1   // its own, and sure to stay so and to be in no other's halo
#define ROLE_BOUNDARY 2   // its own, but perhaps to be sent
#define ROLE_UNCLAIMED 3  // just made by every rank, and to be kept by the one whose region it is in

// A kernel that takes these is launched for the boundary, and then for the interior while the boundary is being sent.
#define PASS_ARGUMENTS global const uchar *roles, uint pass

// Whether some particles that are taken together belong to this pass. They do if it is the first that any of them needs.
static inline bool are_in_pass(PASS_ARGUMENTS, uint first, uint count) {
    if (!DIVIDED) return true;
    uint role = ROLE_HALO;
    for (uint k = 0; k < count; k++) role = roles[first + k] > role ? roles[first + k] : role;
    return role == pass;
}
