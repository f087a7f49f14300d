// Flow past a cylinder by the lattice Boltzmann method (D2Q9, one relaxation time), in the channel
// of Schafer and Turek's benchmark. A cell and a sub-interval are both 1.
#include "motes/random.cl"

// The eight moving populations. Each is opposite the one four places on.
#define CX (float8)(1, 1, 0, -1, -1, -1, 0, 1)
#define CY (float8)(0, 1, 1, 1, 0, -1, -1, -1)
#define WEIGHT ((float8)(4, 1, 4, 1, 4, 1, 4, 1) / 36)

float sum(float8 f) { return dot(f.lo + f.hi, (float4)(1)); }

float8 equilibrium(float density, float2 u) {
    float8 along = 3 * (CX * u.x + CY * u.y);
    return WEIGHT * (density + along + 0.5f * along * along - 1.5f * (u.x * u.x + u.y * u.y));
}

bool is_solid(float2 at, int height, float size) {
    float2 d = at - height / 2.05f;
    return at.y < 0 || at.y > height || d.x * d.x + d.y * d.y < 0.25f * size * size * height * height;
}

float inflow(float y, int height, float speed, float curve) { return speed * mix(1, 6 * y * (height - y) / (height * height), curve); }

kernel void start(global float8 *moving, global float4 *flow, int width, int height, float speed, float curve) {
    int k = get_global_id(1) * width + get_global_id(0);
    flow[k] = (float4)(inflow(get_global_id(1) + 0.5f, height, speed, curve), 0, 1, 0);
    moving[k] = equilibrium(1, flow[k].xy);
}

// `flow` holds a cell's velocity and density. What the moving populations lack of that is at rest.
kernel void collide(global float8 *moving_next, global const float8 *moving, global float4 *flow, int width, int height,
                    float speed, float curve, float size, float viscosity) {
    int i = get_global_id(0), j = get_global_id(1), k = j * width + i;
    float2 at = (float2)(i, j) + 0.5f;
    if (is_solid(at, height, size)) {
        flow[k] = (float4)(0, 0, 1, 0);
        return;
    }
    float cx[8], cy[8], weight[8], outside[8], arriving[8];
    vstore8(CX, 0, cx), vstore8(CY, 0, cy), vstore8(WEIGHT, 0, weight), vstore8(equilibrium(1, flow[k].xy), 0, outside);
    global const float *old = (global const float *)moving;
    for (int q = 0; q < 8; q++) {
        float2 from = at - (float2)(cx[q], cy[q]);
        float bounced = old[8 * k + (q + 4) % 8];
        arriving[q] = from.x < 0                     ? bounced + 6 * weight[q] * inflow(at.y, height, speed, curve)
                      : is_solid(from, height, size) ? bounced
                      : from.x > width               ? outside[q]
                                                     : old[8 * ((int)from.y * width + (int)from.x) + q];
    }
    float8 f = vload8(0, arriving);
    float density = sum(f) + flow[k].z - sum(moving[k]);
    float2 u = (float2)(sum(f * CX), sum(f * CY));
    moving_next[k] = f + (equilibrium(density, u) - f) / (3 * viscosity + 0.5f);
    flow[k] = (float4)(u, density, 0);
}

kernel void start_tracers(global float4 *position, int width, int height, uint seed) {
    size_t i = get_global_id(0);
    position[i] = uniform4(seed, i, 0) * (float4)(width, height, 0, 0);
}

kernel void carry(global float4 *position, global float4 *velocity, global const float4 *flow, int width, int height,
                  float size, uint seed, uint interval) {
    size_t i = get_global_id(0);
    float2 p = position[i].xy, u = flow[clamp((int)p.y, 0, height - 1) * width + clamp((int)p.x, 0, width - 1)].xy;
    p += u;
    if (p.x < 0 || p.x >= width || is_solid(p, height, size)) p = uniform4(seed, i, interval + 1).xy * (float2)(1, height);
    position[i].xy = p;
    velocity[i].xy = u;
}

// `wake` is the flow three diameters behind the cylinder.
kernel void draw(global float *vorticity, global float2 *wake, global const float4 *flow, int width, int height) {
    int i = get_global_id(0), j = get_global_id(1), k = j * width + i;
    if (i == 0 || j == 0 || i == width - 1 || j == height - 1) return;
    vorticity[k] = 0.5f * (flow[k + 1].y - flow[k - 1].y - flow[k + width].x + flow[k - width].x);
    if (i == 5 * height / 4 && j == height / 2) *wake = flow[k].xy;
}
