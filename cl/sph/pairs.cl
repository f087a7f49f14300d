// The interaction of a particle with one neighbour. Candidates that are out of reach get no weight.
#include "lib/cluster.cl"
#include "sph/water.cl"

// A candidate from arrays of position and pressure, and of velocity and volume.
typedef struct {
    Lanes3 offset;  // from the points that are being summed for
    Lanes r2;       // the squared distance, plus a tiny amount so that it is never 0
    Lanes t;        // falls from 1 at no distance to 0 at the kernel's reach
    float3 velocity;
    float pressure, volume;
} Neighbour;

ALWAYS_INLINE Neighbour neighbour_of(Candidate it, const Water *water) {
    const Lanes3 d = it.offset;
    const Lanes r2 = d.x * d.x + (d.y * d.y + (d.z * d.z + 1e-14f * water->reach2));
    const Lanes t = lanes_saturated(r2 * lanes_rsqrt(r2), -water->inverse_reach, it.served);
    const Neighbour neighbour = {d, r2, t, it.value.xyz, pressure_in(it.position), volume_in(it.value)};
    return neighbour;
}

// Wendland's C2 kernel is this times `peak`. It is a macro so that t can be a float or Lanes.
#define WENDLAND(t) ((t) * (t) * (t) * (t) * (5.0f - 4.0f * (t)))

// Its gradient towards the neighbour is this times the offset and `gradient_scale`.
ALWAYS_INLINE Lanes wendland_slope(Lanes t) { return t * t * t; }
static inline float gradient_scale(const Water *water) { return 5.0f * water->peak / (water->h * water->h); }

// The leading arguments of a kernel that sums over neighbours: the copies of the fluid and of the walls in the grid's order.
// The walls' ghost velocity is the one that viscosity acts on.
#define PAIR_ARGUMENTS                                                                                               \
    const Grid grid, global const uint *restrict starts, global const uint *restrict wall_starts, const Water water, \
        global const Timer *restrict timer, global const Population *restrict population,                            \
        global const float4 *restrict position_pressure, global const float4 *restrict velocity_volume,              \
        global const float4 *restrict wall_position_pressure, global const float4 *restrict wall_velocity_volume,    \
        global const float4 *restrict wall_ghost_volume

// Runs a statement for each Neighbour in the fluid, or in the walls, of a cluster at `places`. Its velocity and volume are from `values`.
#define FOR_EACH_IN_FLUID(other, cluster, places, values)                                       \
    FOR_EACH_PAIR(other##_candidate, cluster, places, &grid, starts, position_pressure, values) \
    WITH(other, const Neighbour other = neighbour_of(other##_candidate, &water))
#define FOR_EACH_IN_WALLS(other, cluster, places, values)                                                 \
    FOR_EACH_PAIR(other##_candidate, cluster, places, &grid, wall_starts, wall_position_pressure, values) \
    WITH(other, const Neighbour other = neighbour_of(other##_candidate, &water))

// Adds a neighbour's push to `force`, for each unit of the particle's own volume. `weight` is the
// neighbour's volume times the kernel's slope, and `relative` is its velocity less the particle's.
// Monaghan's artificial viscosity acts only on pairs that approach. The laminar term is that of Morris, Fox and Zhu
// (J. Comput. Phys. 136, 1997) or, with CENTRAL_VISCOSITY, that of Monaghan and Gingold (J. Comput. Phys. 52, 1983). The second
// is a little less accurate, but it lets a drop spin freely.
ALWAYS_INLINE void add_pair_force(Lanes3 *force, const Water *water, Neighbour other, Lanes weight, Lanes pressure, Lanes3 relative) {
    const Lanes approach = -lanes_dot(relative, other.offset);
    Lanes push = water->artificial_viscosity * lanes_divide(lanes_above_zero(approach), other.r2 + 0.0025f * water->reach2) + pressure;
    if (LAMINAR && CENTRAL_VISCOSITY) push += water->laminar_viscosity * lanes_divide(approach, other.r2);
    lanes_accumulate(force, -weight * push, other.offset);
    if (LAMINAR && !CENTRAL_VISCOSITY) lanes_accumulate(force, weight * water->laminar_viscosity, relative);
}

// `weight_at` for each member.
ALWAYS_INLINE Lanes3 weights_at(const Water *water, global const Timer *timer, Lanes3 p) {
    Lanes3 weight = lanes_repeat(weight_at(water, timer, (float3)(0.0f)));
    lanes_accumulate(&weight, p.x, lanes_repeat(timer->turning[0] * water->bounded));
    lanes_accumulate(&weight, p.y, lanes_repeat(timer->turning[1] * water->bounded));
    lanes_accumulate(&weight, p.z, lanes_repeat(timer->turning[2] * water->bounded));
    return weight;
}

// The fluid as it is seen from points that are not its particles.
typedef struct {
    Lanes fraction;  // of the kernel that it fills
    Lanes pressure;
    Lanes mean_pressure;  // where its particles are
    Lanes3 velocity;  // found only if it is asked for
} FluidSample;

// The pressure is carried to each of the cluster's `places` hydrostatically under `weight`: equation 27
// of Adami, Hu and Adams (J. Comput. Phys. 231, 2012).
ALWAYS_INLINE FluidSample sample_fluid(const Grid *grid, global const uint *starts, const Water *water,
                                       global const float4 *position_pressure, global const float4 *velocity_volume,
                                       Cluster cluster, global const float4 *places, Lanes3 weight, bool has_velocity) {
    Lanes kernel_sum = 0.0f, filled = 0.0f, pressure = 0.0f, mean_pressure = 0.0f;
    Lanes3 velocity = lanes_zero();
    FOR_EACH_PAIR(candidate, cluster, places, grid, starts, position_pressure, velocity_volume) {
        const Neighbour other = neighbour_of(candidate, water);
        const Lanes w = WENDLAND(other.t), head = lanes_dot(weight, other.offset);
        kernel_sum += w, filled += w * other.volume, mean_pressure += w * other.pressure;
        pressure += w * (other.pressure - head * quick_divide(1.0f, other.volume));
        if (has_velocity) lanes_accumulate(&velocity, w, lanes_repeat(other.velocity));
    }
    kernel_sum = cluster_total(cluster, kernel_sum), filled = cluster_total(cluster, filled), pressure = cluster_total(cluster, pressure);
    const Lanes inverse = kernel_sum > 1e-30f ? 1.0f / kernel_sum : (Lanes)(0.0f);
    FluidSample sample = {filled * water->peak, pressure * inverse, cluster_total(cluster, mean_pressure) * inverse, lanes_zero()};
    if (has_velocity) lanes_accumulate(&sample.velocity, inverse, cluster_total3(cluster, velocity));
    return sample;
}
