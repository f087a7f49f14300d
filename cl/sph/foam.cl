// Where the water would be white. It is only drawn, and changes nothing.
#include "lib/canvas.cl"
#include "sph/water.cl"

// Air is trapped where neighbours collide or shear past one another (Ihmsen, Akinci, Akinci and
// Teschner, Vis. Comput. 28, 2012), and a particle with hardly any neighbours is spray. Both need speed,
// which is measured against `fast`, the most that the scene is expected to reach.
kernel void sph_paint_foam(CANVAS_ARGUMENTS, const Grid grid, global const uint *starts, global const uint *order, const Water water,
                           global const Population *population, global const float4 *position_id,
                           global const float4 *velocity_strain, uint ids_fit, float fast) {
    const uint i = get_global_id(0);
    if (i >= painting.count || i >= population->live || is_lost(position_id[i].xyz)) return;
    const float3 p = position_id[i].xyz, v = velocity_strain[i].xyz;
    const float lively = smoothstep(0.1f, 0.35f, sqrt(dot3(v, v)) / fast);
    float weights = 0.0f, agitation = 0.0f;
    if (lively > 0.0f) FOR_EACH_CANDIDATE(place, &grid, starts, p) {
        const uint j = order[place];
        const float3 d = grid_offset(&grid, p, position_id[j].xyz);
        if (j == i || dot3(d, d) >= water.reach2) continue;
        const float3 u = velocity_strain[j].xyz - v;
        const float r = sqrt(dot3(d, d)) + 1e-20f, weight = 1.0f - r * water.inverse_reach;
        weights += weight;
        agitation += weight * (sqrt(dot3(u, u)) - dot3(u, d) / r);
    }
    // Deep in the water this is 1.
    const float filled = weights * water.peak * (2.0f / 7.0f);
    const float foam = smoothstep(0.04f, 0.17f, agitation / (fast * weights + 1e-20f)), spray = 1.0f - smoothstep(0.05f, 0.25f, filled);
    marks[painting.by_id && ids_fit ? id_in(position_id[i]) : i].s45 = (uchar2)(byte_of(lively * at_least(foam, spray)), byte_of(lively * spray));
}
