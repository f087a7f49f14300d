// Lorenz's attractor. Arguments are matched by name with buffers, parameters and built-ins.
#include "motes/random.cl"

float4 flow(float4 p, float sigma, float rho, float beta) {
    return (float4)(sigma * (p.y - p.x), p.x * (rho - p.z) - p.y, p.x * p.y - beta * p.z, 0);
}

// A kernel whose name begins with "start" runs once.
kernel void start(global float4 *position, uint seed) {
    size_t i = get_global_id(0);
    position[i] = (float4)(0, 0, 25, 0) + (float4)(2, 2, 2, 0) * normal4(seed, i, 0);
}

// Any other runs in each sub-interval. This is the midpoint method.
kernel void move(global float4 *position, global float4 *velocity, float dt, float sigma, float rho, float beta) {
    size_t i = get_global_id(0);
    float4 p = position[i], v = flow(p + 0.5f * dt * flow(p, sigma, rho, beta), sigma, rho, beta);
    position[i] = p + dt * v;
    velocity[i] = v;
}
