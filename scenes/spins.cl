// Independent magnetic moments at a temperature: the stochastic Landau-Lifshitz-Gilbert equation by
// Heun's method. Each moment is a point on the unit sphere. Its size and the gyromagnetic ratio are 1.
#include "motes/random.cl"

float3 turning(float3 m, float3 field, float damping) {
    float3 torque = cross(m, field);
    return -(torque + damping * cross(m, torque)) / (1 + damping * damping);
}

kernel void start(global float4 *position, float tilt) {
    position[get_global_id(0)] = (float4)(sin(radians(tilt)), 0, cos(radians(tilt)), 0);
}

kernel void precess(global float4 *position, global float4 *velocity, global float *alignment, float dt, uint seed,
                    uint interval, float field, float anisotropy, float damping, float temperature) {
    size_t i = get_global_id(0);
    // The thermal field's strength follows from the fluctuation-dissipation theorem (Brown, 1963).
    float3 fixed = (float3)(0, 0, field) + sqrt(2 * damping * temperature / dt) * normal4(seed, i, interval).xyz;
    float3 m = position[i].xyz, easy = (float3)(0, 0, 2 * anisotropy);
    float3 first = turning(m, fixed + easy * m.z, damping), guess = m + dt * first;
    velocity[i].xyz = 0.5f * (first + turning(guess, fixed + easy * guess.z, damping));
    position[i].xyz = normalize(m + dt * velocity[i].xyz);
    alignment[i] = position[i].z;
}
