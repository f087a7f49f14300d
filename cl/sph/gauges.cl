// Reading the water at points, and its force on a solid.
#include "lib/reduce.cl"
#include "sph/neighbours.cl"

// For each place: the fractions of the kernel that are water and wall, and the pressure.
kernel void sph_probe(const Grid grid, global const uint *starts, global const uint *wall_starts, const Water water,
                      global const Timer *timer, global const float4 *point, global const float4 *motion,
                      global const float4 *wall, global const float4 *places, uint count, global float4 *readings) {
    const uint i = get_global_id(0);
    if (i >= count) return;
    const float3 p = places[i].xyz;
    float3 flow;
    const float2 fluid = fluid_at(grid, starts, water, point, motion, p, weight_now(&water, timer), &flow);
    Lanes solid = 0.0f;
    // In `wall`, the fourth number is the volume.
    FOR_EACH_NEIGHBOUR(j, wall_starts, wall, p)
        solid += WENDLAND(t) * its_pressure;
    END_NEIGHBOURS
    readings[i] = (float4)(fluid.x, total(solid) * water.peak, fluid.y, 0.0f);
}

// The reaction to every push that the wall particles tagged `wanted` give, for each unit of a fluid
// particle's mass.
GROUP_KERNEL void sph_load(const Grid grid, global const uint *starts, const Water water, global const float4 *point,
                           global const float4 *motion, global const float4 *wall_point,
                           global const float4 *wall_motion, global const uint *tag, uint walls, uint wanted,
                           global Accumulator *partials) {
    local Accumulator scratch[GROUP];
    Accumulator sums[3] = {NO_SUM, NO_SUM, NO_SUM};
    FOR_MY_SHARE(i, walls) {
        if (tag[i] != wanted) continue;
        const float4 me = wall_point[i], v = wall_motion[i];
        Lanes force_x = 0.0f, force_y = 0.0f, force_z = 0.0f;
        FOR_EACH_NEIGHBOUR(j, starts, point, me.xyz)
            LOAD(motion, j, vx, vy, vz, its_volume);
            PUSH(force_, t * t * t * its_volume, me.w + its_pressure, NO_SLIP, vx - v.x, vy - v.y, vz - v.z);
        END_NEIGHBOURS
        const float3 force = 5.0f * water.peak / (water.h * water.h) * v.w * TOTAL3(force_);
        sums[0] = compensated_add(sums[0], force.x), sums[1] = compensated_add(sums[1], force.y), sums[2] = compensated_add(sums[2], force.z);
    }
    for (int axis = 0; axis < 3; axis++) reduce_put(partials, axis, sums[axis], false, scratch);
}

// The velocity that the contact rule in forces.cl took from the fluid, for the wall particles tagged
// `wanted`. Where a particle touches two solids, they share it by their weights in its kernel.
GROUP_KERNEL void sph_impact(const Grid grid, global const uint *wall_starts, const Water water,
                             global const float4 *position, global const float4 *stopped,
                             global const float4 *wall_point, global const float4 *wall_motion,
                             global const uint *tag, uint wanted, global Accumulator *partials) {
    local Accumulator scratch[GROUP];
    Accumulator sums[3] = {NO_SUM, NO_SUM, NO_SUM};
    FOR_MY_SHARE(i, water.count) {
        const float3 p = position[i].xyz, taken = stopped[i].xyz;
        if (dot3(taken, taken) == 0.0f || is_lost(position[i])) continue;
        float own = 0.0f, all = FLT_MIN;
        FOR_EACH_CANDIDATE(j, &grid, wall_starts, p) {
            const float3 d = grid_offset(&grid, p, wall_point[j].xyz);
            const float t = at_least(1.0f - sqrt(dot3(d, d)) * water.inverse_reach, 0.0f);
            const float weight = WENDLAND(t) * fabs(wall_motion[j].w);
            all += weight, own += tag[j] == wanted ? weight : 0.0f;
        }
        const float3 share = taken * (own / all);
        sums[0] = compensated_add(sums[0], share.x), sums[1] = compensated_add(sums[1], share.y), sums[2] = compensated_add(sums[2], share.z);
    }
    for (int axis = 0; axis < 3; axis++) reduce_put(partials, axis, sums[axis], false, scratch);
}
