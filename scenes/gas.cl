// Soft discs of unit diameter and mass that collide in a periodic box, by velocity Verlet.
#include "motes/neighbours.cl"
#include "motes/random.cl"

// They start packed into the middle, all at speed 1.
kernel void start(global float4 *position, global float4 *velocity, int count, uint seed, float4 box_min, float4 box_max) {
    int i = get_global_id(0), side = ceil(sqrt((float)count));
    float4 cell = (float4)(i % side + 0.5f, 0, i / side + 0.5f, 0) / side;
    float turn = 2 * uniform4(seed, i, 0).x;
    position[i] = mix(box_min, box_max, 0.25f + 0.5f * cell);
    velocity[i] = (float4)(cospi(turn), 0, sinpi(turn), 0);
}

kernel void drift(global float4 *position, global float4 *velocity, global const float2 *force, float dt,
                  float4 box_min, float4 box_max) {
    size_t i = get_global_id(0);
    velocity[i].xz += 0.5f * dt * force[i];
    float2 p = position[i].xz + dt * velocity[i].xz, size = box_max.xz - box_min.xz;
    position[i].xz = p - size * floor((p - box_min.xz) / size);
}

// NEIGHBOURS has Motes sort the particles into a grid before this runs.
kernel void collide(global float4 *velocity, global float2 *force, global float *stored, global const float4 *position,
                    float dt, float stiffness, NEIGHBOURS) {
    size_t i = get_global_id(0);
    float3 p = position[i].xyz, push = 0;
    float energy = 0;
    FOR_EACH_NEIGHBOUR(j, position, p) {
        float3 d = NEIGHBOUR_OFFSET(p, position[j].xyz);
        float r = length(d);
        if (r == 0) continue;
        push -= stiffness * (1 - r) * d / r;
        energy += 0.25f * stiffness * (1 - r) * (1 - r);
    }
    force[i] = push.xz;
    stored[i] = energy;
    velocity[i].xz += 0.5f * dt * push.xz;
}

kernel void measure(global float *energy, global const float4 *velocity, global const float *stored) {
    size_t i = get_global_id(0);
    energy[i] = 0.5f * dot(velocity[i], velocity[i]) + stored[i];
}
