// Leaky integrate-and-fire neurons on a sphere, each of which listens to a few of its neighbours.
#include "motes/random.cl"

// As many as `synapses` has room for, in pairs of the neuron and one that it listens to.
#define INPUTS 4

// Fibonacci's spiral covers a sphere evenly.
float3 place_of(uint i, uint count) {
    const float z = 1 - (2 * i + 1.0f) / count, turn = i * 2654435769u * 0x1p-31f;
    return 0.9f * (float3)(sqrt(1 - z * z) * (float2)(cospi(turn), sinpi(turn)), z);
}

kernel void start(global float4 *position, global uint8 *synapses, global float *potential, uint count, uint seed) {
    const uint i = get_global_id(0);
    const float spacing = 3.2f / sqrt((float)count);
    position[i] = (float4)(place_of(i, count) + 0.25f * spacing * normal4(seed, i, 0).xyz, 0);
    potential[i] = 1.002f * uniform4(seed, i, UINT_MAX).x;  // so a few fire at once
    global uint *pairs = (global uint *)(synapses + i);
    for (int k = 0; k < INPUTS; k++) {
        // It listens to the neuron nearest a point a little way off. Those nearby have nearby indices.
        const float3 aim = place_of(i, count) + 1.5f * spacing * normal4(seed, i, k + 1).xyz;
        const int reach = 5 * sqrt((float)count);
        float nearest = INFINITY;
        pairs[2 * k] = pairs[2 * k + 1] = i;
        for (int j = max((int)i - reach, 0); j < min((int)i + reach, (int)count); j++) {
            const float3 d = place_of(j, count) - aim;
            if (j != i && dot3(d, d) < nearest) nearest = dot3(d, d), pairs[2 * k + 1] = j;
        }
    }
}

// Between spikes the potential relaxes towards `drive`, which is integrated exactly.
kernel void integrate(global float *potential, global const float *since_spike, global float *since_spike_next, global float *spikes,
                      global const uint8 *synapses, float dt, float drive, float noise, float weight, float membrane_time,
                      float refractory_time, float delay, uint seed, uint interval) {
    const uint i = get_global_id(0);
    const float awake = clamp(since_spike[i] + dt - refractory_time, 0.0f, dt), decay = exp(-awake / membrane_time);
    float v = drive + (potential[i] - drive) * decay + noise * sqrt(1 - decay * decay) * normal4(seed, i, interval + INPUTS + 1).x;
    global const uint *pairs = (global const uint *)(synapses + i);
    for (int k = 0; k < INPUTS; k++) {
        const float age = since_spike[pairs[2 * k + 1]];
        if (awake > 0 && age >= delay && age < delay + dt) v += weight;
    }
    const bool fires = v >= 1;
    potential[i] = fires ? 0 : v;
    since_spike_next[i] = fires ? 0 : since_spike[i] + dt;
    spikes[i] += fires;
}

kernel void draw(global float4 *color, global float *swell, global const float *since_spike, global const float4 *position,
                 float3 camera) {
    const uint i = get_global_id(0);
    const float flash = exp(-since_spike[i] / 3), afterglow = exp(-since_spike[i] / 12);
    // The far side is dimmed, so that the near side can be read.
    const float facing = smoothstep(-0.3f, 0.5f, dot3(position[i].xyz, camera) * rsqrt(dot3(camera, camera) + 1e-9f));
    const float3 hue = (float3)(0.2f, 0.35f, 0.8f) + afterglow * (float3)(0.8f, 0, -0.4f) + flash * (float3)(0, 0.6f, 0.3f);
    color[i] = (float4)(hue, (0.16f + 0.84f * afterglow) * (0.1f + 0.9f * facing));
    swell[i] = 1 + 1.5f * flash;
}
