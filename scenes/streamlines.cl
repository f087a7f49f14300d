// Lines that follow a field. The particles are their points, and `strip` joins them, with a break at the
// end of each line.
#include "motes/random.cl"

// A sampler mixes the eight cells round a point. A grid's axes are x, z and y.
float3 field_at(read_only image3d_t field, sampler_t inside, float3 low, float3 high, float3 p) {
    return read_imagef(field, inside, (float4)(((p - low) / (high - low)).xzy, 0)).xyz;
}

float3 direction_of(float3 v) { return v * rsqrt(dot3(v, v) + 1e-30f); }

// One item traces each whole line, by Runge and Kutta's fourth-order method.
kernel void draw_lines(global float4 *position, global float4 *velocity, read_only image3d_t field, sampler_t inside, float3 box_min,
                       float3 box_max, int count, int points, float spacing, float seeding, uint seed) {
    const int first = get_global_id(0) * points;
    if (get_global_id(0) > (count - 1) / points) return;
    float3 p = mix(box_min, box_max, 0.5f + seeding * (uniform4(seed, first, 0).xyz - 0.5f));
    for (int i = first; i < min(first + points, count); i++) {
        const float3 v = field_at(field, inside, box_min, box_max, p), a = direction_of(v);
        position[i] = (float4)(p, 0), velocity[i] = (float4)(v, 0);
        const float3 b = direction_of(field_at(field, inside, box_min, box_max, p + spacing / 2 * a));
        const float3 c = direction_of(field_at(field, inside, box_min, box_max, p + spacing / 2 * b));
        const float3 d = direction_of(field_at(field, inside, box_min, box_max, p + spacing * c));
        p += spacing / 6 * (a + 2 * b + 2 * c + d);
    }
}

// Pulses of light run along the lines, which are warmer where the field is fast, and hidden outside its box.
kernel void draw_colors(global float4 *color, global int *strip, global const float4 *position, global const float4 *velocity,
                        float3 box_min, float3 box_max, int points, float fast, float time) {
    const int i = get_global_id(0), along = i % points;
    const float3 p = position[i].xyz;
    const float speed = at_most(sqrt(dot3(velocity[i].xyz, velocity[i].xyz)) / fast, 1);
    const float phase = along / 120.0f - 0.8f * time + 0.618f * (i / points), pulse = phase - floor(phase);
    const float3 hue = (float3)(0.15f, 0.45f, 1) + speed * speed * (float3)(0.85f, 0.2f, -0.75f);
    color[i] = (float4)(hue, all(p >= box_min && p <= box_max) ? (0.15f + 0.85f * speed) * (0.25f + 0.75f * pulse * pulse) : 0);
    strip[i] = along == points - 1 ? -1 : i;
}
