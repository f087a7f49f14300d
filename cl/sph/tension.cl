// Surface tension as a continuum surface force (Brackbill, Kothe and Zemach, J. Comput. Phys. 100, 1992). It is applied as
// the pressure that the surface's curvature holds in, so a drop at that pressure feels no force, however its particles lie.
#include "sph/pairs.cl"

// The outward normal, and how much it counts. Near a wall it is turned to the contact angle (Breinlinger et al.,
// J. Comput. Phys. 243, 2013).
CLUSTER_KERNEL void sph_normals(PAIR_ARGUMENTS, global float4 *restrict normal_weight) {
    DECLARE_CLUSTER(cluster, population->live);
    Lanes3 deepening = lanes_zero(), inwards = lanes_zero();
    FOR_EACH_IN_FLUID(other, cluster, position_pressure, velocity_volume) lanes_accumulate(&deepening, wendland_slope(other.t) * other.volume, other.offset);
    FOR_EACH_IN_WALLS(wall, cluster, position_pressure, wall_velocity_volume) lanes_accumulate(&inwards, wendland_slope(wall.t) * wall.volume, wall.offset);
    deepening = cluster_total3(cluster, deepening), inwards = cluster_total3(cluster, inwards);
    FOR_MY_MEMBERS(k, cluster) {
        // These are about 0.7 at a flat surface or wall.
        const float scale = -gradient_scale(&water) * water.h;
        const float3 from_fluid = scale * lane_of3(deepening, k), from_wall = scale * lane_of3(inwards, k);
        const float nearness = sqrt(dot3(from_wall, from_wall)), cosine = water.contact_cosine;
        const float3 off_wall = from_wall / (nearness + FLT_MIN), along_wall = from_fluid - dot3(from_fluid, off_wall) * off_wall;
        // The top of a film keeps its own normal, so that the film's rim is curved and draws back.
        const float edge = sqrt(dot3(along_wall, along_wall)), film = at_least(dot3(from_fluid + from_wall, off_wall) - 2.0f * edge, 0.0f);
        const float3 wetting = along_wall * sqrt(1.0f - cosine * cosine) + (edge * cosine + film) * off_wall;
        const float3 normal = mix(from_fluid + from_wall, wetting, at_most(nearness / 0.6f, 1.0f));
        const float size2 = dot3(normal, normal);
        normal_weight[cluster.first + k] = (float4)(normal * quick_rsqrt(size2 + FLT_MIN), size2);
    }
}

// The curvature is how fast the normals turn across the tangent plane, by least squares.
CLUSTER_KERNEL void sph_capillary(PAIR_ARGUMENTS, global const float4 *restrict normal_weight, global float *restrict capillary_pressure) {
    DECLARE_CLUSTER(cluster, population->live);
    const Lanes3 own = cluster_load(cluster, normal_weight).vector;
    Lanes3 normals = lanes_zero(), offsets = lanes_zero();
    Lanes total = 0.0f, products = 0.0f, squares = 0.0f;
    FOR_EACH_IN_FLUID(other, cluster, position_pressure, normal_weight) {
        const Lanes weight = other.t * other.t * other.volume;
        Lanes3 across = other.offset;
        lanes_accumulate(&across, -lanes_dot(other.offset, own), own);
        across.x = other.t > 0.0f ? across.x : 0.0f, across.y = other.t > 0.0f ? across.y : 0.0f, across.z = other.t > 0.0f ? across.z : 0.0f;
        lanes_accumulate(&normals, weight, lanes_repeat(other.velocity)), lanes_accumulate(&offsets, weight, across);
        total += weight, products += weight * lanes_dot(lanes_repeat(other.velocity), across), squares += weight * lanes_dot(across, across);
    }
    normals = cluster_total3(cluster, normals), offsets = cluster_total3(cluster, offsets);
    total = cluster_total(cluster, total) + FLT_MIN, products = cluster_total(cluster, products), squares = cluster_total(cluster, squares);
    const Lanes covariance = (products - lanes_dot(normals, offsets) / total) / total, variance = (squares - lanes_dot(offsets, offsets) / total) / total;
    FOR_MY_MEMBERS(k, cluster) {
        const uint i = cluster.first + k;
        const float h = water.h, turning = clamp(lane_of(covariance, k) / at_least(lane_of(variance, k), 0.05f * h * h), -1.0f / h, 1.0f / h);
        // The normals that count most are a little deeper than the particles that the force acts on.
        const float curvature = (water.dimensions - 1.0f) * turning / (1.0f + 0.15f * h * turning);
        // Deep in the liquid the normals come only from the particles' disorder, so the pressure fades to 0 there.
        capillary_pressure[i] = water.surface_tension * curvature * at_most(lane_of(total, k) / 0.02f, 1.0f);
    }
}
