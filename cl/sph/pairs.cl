// What passes between a particle and one neighbour. Candidates that are out of reach get no weight.
#include "lib/lanes.cl"
#include "sph/water.cl"

// Where a neighbour lies, from the point that is being summed for.
typedef struct {
    Lanes3 offset;
    Lanes r2;
    Lanes t;  // falls from 1 at no distance to 0 at the kernel's reach
} Separation;

typedef struct {
    Lanes pressure;
    Lanes3 velocity;
    Lanes volume;
} Neighbour;

// Runs a statement for each batch of candidates near p, which starts at j within a run that stops at `run.y`.
#define FOR_EACH_BATCH(j, run, grid, starts, p) FOR_EACH_RUN(run, grid, starts, p) for (uint j = run.x; j < run.y; j += LANES)

// Finds the separation from p of the candidates from j up to `end`, and says whether they need taking.
ALWAYS_INLINE bool find_separation(Separation *found, const Grid *grid, const Water *water, float3 p,
                                   global const float4 *positions, uint j, uint end) {
    Lanes3 d = lanes_minus(lanes_load(positions, j).vector, p);
    if (PERIODIC) d = lanes_nearest_image(grid, d);
    const Lanes r2 = lanes_dot(d, d);
    const LaneMask in_reach = lanes_within(r2 < water->reach2, j, end);
    if (lanes_can_skip(in_reach)) return false;
    const Lanes t = 1.0f - r2 * lanes_rsqrt(r2 + 1e-12f * water->reach2) * water->inverse_reach;
    found->offset = d, found->r2 = r2, found->t = in_reach ? t : (Lanes)(0.0f);
    return true;
}

ALWAYS_INLINE Neighbour load_neighbour(global const float4 *position_pressure, global const float4 *velocity_volume, uint j) {
    const Lanes4 motion = lanes_load(velocity_volume, j);
    const Neighbour neighbour = {lanes_load(position_pressure, j).scalar, motion.vector, motion.scalar};
    return neighbour;
}

// Wendland's C2 kernel is this times `peak`. It is a macro so that t can be a float or Lanes.
#define WENDLAND(t) ((t) * (t) * (t) * (t) * (5.0f - 4.0f * (t)))

// Its gradient towards the neighbour is this times the offset and `gradient_scale`.
ALWAYS_INLINE Lanes wendland_slope(Lanes t) { return t * t * t; }
static inline float gradient_scale(const Water *water) { return 5.0f * water->peak / (water->h * water->h); }

// Adds a neighbour's push to `force`, for each unit of the particle's own volume. `weight` is the
// neighbour's volume times the kernel's slope, and `relative` is its velocity less the particle's.
// Monaghan's artificial viscosity acts only on pairs that approach; the laminar term is that of
// Morris, Fox and Zhu (J. Comput. Phys. 136, 1997).
ALWAYS_INLINE void add_pair_force(Lanes3 *force, const Water *water, Separation to, Lanes weight, Lanes pressure_sum,
                                  Lanes3 relative, bool is_viscous) {
    const Lanes opening = lanes_dot(relative, to.offset);
    const Lanes closing = lanes_divide(opening < 0.0f ? opening : (Lanes)(0.0f), to.r2 + 0.0025f * water->reach2);
    lanes_accumulate(force, weight * (is_viscous ? water->artificial_viscosity * closing - pressure_sum : -pressure_sum), to.offset);
    if (is_viscous && LAMINAR) lanes_accumulate(force, weight * water->laminar_viscosity, relative);
}

// The fluid as it is seen from a point that is not one of its particles.
typedef struct {
    float fraction;  // of the kernel that it fills
    float pressure;
    float3 velocity;  // found only for walls that do not slip
} FluidSample;

// The pressure is carried to p hydrostatically under `weight`: equation 27 of Adami, Hu and Adams
// (J. Comput. Phys. 231, 2012).
ALWAYS_INLINE FluidSample sample_fluid(const Grid *grid, global const uint *starts, const Water *water,
                                       global const float4 *position_pressure, global const float4 *velocity_volume,
                                       float3 p, float3 weight) {
    Lanes kernel_sum = 0.0f, filled = 0.0f, pressure = 0.0f;
    Lanes3 velocity = lanes_zero();
    FOR_EACH_BATCH(j, run, grid, starts, p) {
        Separation to;
        if (!find_separation(&to, grid, water, p, position_pressure, j, run.y)) continue;
        const Neighbour other = load_neighbour(position_pressure, velocity_volume, j);
        const Lanes w = WENDLAND(to.t), head = lanes_dot(lanes_repeat(weight), to.offset);
        kernel_sum += w, filled += w * other.volume;
        pressure += w * (other.pressure - lanes_divide(head, other.volume + 1e-20f));
        if (NO_SLIP) lanes_accumulate(&velocity, w, other.velocity);
    }
    const float inverse = total(kernel_sum) > 1e-30f ? 1.0f / total(kernel_sum) : 0.0f;
    const FluidSample sample = {total(filled) * water->peak, total(pressure) * inverse, total3(velocity) * inverse};
    return sample;
}
