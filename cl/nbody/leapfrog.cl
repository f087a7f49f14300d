// Kick-drift-kick leapfrog, and what is read from its state.
//
// `bodies` is position and mass. velocity.w is the body's group. `field` is acceleration and, when
// it has been asked for, potential.
#include "lib/canvas.cl"
#include "lib/reduce.cl"

kernel void leapfrog_drift(global float4 *bodies, global float4 *velocity, global const float4 *field, uint count,
                           float dt) {
    const uint i = get_global_id(0);
    if (i >= count) return;
    const float3 v = velocity[i].xyz + 0.5f * dt * field[i].xyz;
    velocity[i] = (float4)(v, velocity[i].w);
    bodies[i] = (float4)(bodies[i].xyz + dt * v, bodies[i].w);
}

kernel void leapfrog_kick(global const float4 *bodies, global float4 *velocity, global const float4 *field,
                          uint count, float dt, global uint *fault) {
    const uint i = get_global_id(0);
    if (i >= count) return;
    const float3 v = velocity[i].xyz + 0.5f * dt * field[i].xyz;
    require(is_finite3(v) && is_finite3(bodies[i].xyz), fault);
    velocity[i] = (float4)(v, velocity[i].w);
}

kernel void nbody_paint(CANVAS_ARGUMENTS, global const float4 *bodies, global const float4 *velocity,
                        global const float *sizes) {
    const uint i = get_global_id(0);
    if (i >= brush.count) return;
    const float4 v = velocity[i];
    const float value = brush.quantity == 0 ? length(v.xyz) : brush.quantity == 1 ? v.w : length(bodies[i].xyz);
    paint(CANVAS, i, bodies[i].xyz, value, sizes[(uint)v.w], 1.0f);
}

GROUP_KERNEL void nbody_measure(global const float4 *bodies, global const float4 *velocity,
                                global const float4 *field, uint count, global Tally *partials) {
    local Tally scratch[GROUP];
    Tally sums[8];
    for (int c = 0; c < 8; c++) sums[c] = NO_SUM;
    FOR_MY_SHARE(i, count) {
        const float m = bodies[i].w;
        const float3 v = velocity[i].xyz, p = m * v, l = cross(bodies[i].xyz, p);
        const float terms[8] = {0.5f * dot3(p, v), 0.5f * m * field[i].w, p.x, p.y, p.z, l.x, l.y, l.z};
        for (int c = 0; c < 8; c++) sums[c] = tally_add(sums[c], terms[c]);
    }
    for (int c = 0; c < 8; c++) reduce_put(partials, c, sums[c], false, scratch);
}
