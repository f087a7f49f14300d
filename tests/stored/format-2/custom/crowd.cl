#include "motes/neighbours.cl"
#include "motes/random.cl"
#include "mix.cl"

kernel void start(global float4 *position, uint seed) {
    position[get_global_id(0)] = 3 * uniform4(seed, get_global_id(0), 0);
}

kernel void push(global float4 *velocity, global const float4 *position, global float *crowding,
                 global uint *visits, constant float *pushes, float dt, NEIGHBOURS) {
    size_t i = get_global_id(0);
    crowding[i] = 0;
    FOR_EACH_NEIGHBOUR(j, position, position[i].xyz) {
        velocity[i].xyz -= dt * pushes[j % 2] * NEIGHBOUR_OFFSET(position[i].xyz, position[j].xyz);
        crowding[i] += 1;
        visits[i] += 1;
    }
}

kernel void move(global float4 *position, global const float4 *velocity, float dt, uint seed, uint interval) {
    size_t i = get_global_id(0);
    position[i] += dt * (velocity[i] + 0.1f * normal4(seed, i, interval + 1));
}

kernel void spread(global float *heat_next, global const float *heat, int width, int height) {
    int k = get_global_id(1) * width + get_global_id(0);
    heat_next[k] = mixed(heat[k], heat[(k + 1) % (width * height)]);
}
