// The bodies that are due a force, where each has a step of its own.
#include "nbody/real.cl"

// A body at some level takes 2^level steps in the time of the longest. Those at this one or deeper are due.
typedef struct {
    Real time;
    uint level, padding;
} Due;

// The arguments by which a kernel learns that. Unless the host defines ONLY_DUE, all are due.
#ifndef ONLY_DUE
#define ONLY_DUE 0
#endif
#define DUE_ARGUMENTS global const uchar *levels, global const Due *due
#define IS_DUE(i) (!ONLY_DUE || levels[i] >= due->level)

// What stands in the unused parts of a list of their places.
#define NO_PLACE UINT_MAX
