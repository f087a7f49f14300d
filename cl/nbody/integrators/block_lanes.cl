// A CPU predicts the single bodies in the lanes of its vectors, from a copy of their motion that suits those.
#include "nbody/integrators/block_pairs.cl"

// The copy follows the sources' own arrays. It has four vectors, and then the ticks at which each step began and will end.
ALWAYS_INLINE global Real *copied_vector(Sources sources, uint derivative) { return sources.position + (9 + 3 * derivative) * sources.stride; }
ALWAYS_INLINE global long *copied_starts(Sources sources) { return (global long *)copied_vector(sources, 4); }
ALWAYS_INLINE global long *copied_ends(Sources sources) { return copied_starts(sources) + sources.stride; }

// With an `end` of 0, the body is always left to be predicted by itself.
ALWAYS_INLINE void copy_motion(Sources to, uint i, Motion it, long start, long end) {
    store_vector(it.position, copied_vector(to, 0) + i, to.stride), store_vector(it.velocity, copied_vector(to, 1) + i, to.stride);
    store_vector(it.acceleration, copied_vector(to, 2) + i, to.stride), store_vector(it.jerk, copied_vector(to, 3) + i, to.stride);
    copied_starts(to)[i] = start, copied_ends(to)[i] = end;
}

#if IN_ONE_GROUP
ALWAYS_INLINE void predict_lanes(Sources all, long now, Real tick) {
    for (uint k = 0; k < all.stride; k += WIDTH) {
        const Reals dt = convert_double8(now - vload8(0, copied_starts(all) + k)) * tick;
        const Vectors x = load_vectors(copied_vector(all, 0) + k, all.stride), v = load_vectors(copied_vector(all, 1) + k, all.stride);
        const Vectors a = load_vectors(copied_vector(all, 2) + k, all.stride), jerk = load_vectors(copied_vector(all, 3) + k, all.stride);
        store_vectors(plus(x, dt, plus(v, dt / 2, plus(a, dt * (1. / 3), jerk))), all.position + k, all.stride);
        store_vectors(plus(v, dt, plus(a, dt / 2, jerk)), all.velocity + k, all.stride);
    }
}
#endif
