// Path tracing (Kajiya, SIGGRAPH 1986). Each sub-interval adds one path to every pixel of the screen.
#include "motes/random.cl"
#include "motes/solids.cl"

// The scene gives these two as parameters.
typedef struct {
    float3 centre;
    float radius;
    float3 color;
    int finish;
} Sphere;

typedef struct {
    float3 horizon, zenith, lamp, towards_lamp;
} Sky;

#define MATT 0
#define MIRROR 1
#define FAR 100.0f
#define GLASS_INDEX 1.5f
#define LAMP_COSINE 0.975f  // of its angular radius

float3 unit(float3 v) { return v * rsqrt(dot3(v, v)); }

// A point on the unit sphere, within the angle of `axis` that has this cosine.
float3 within(float3 axis, float cosine, float2 chance) {
    const float3 across = unit(cross(axis, (float3)(0.36f, 0.48f, 0.8f)));
    const float z = 1 - (1 - cosine) * chance.x, r = sqrt(1 - z * z);
    return z * axis + r * (native_cos(2 * M_PI_F * chance.y) * across + native_sin(2 * M_PI_F * chance.y) * cross(axis, across));
}

// The distance along a ray to a sphere's surface, from outside or inside.
float distance_to(constant Sphere *sphere, float3 from, float3 d) {
    const float3 offset = sphere->centre - from;
    const float middle = dot3(offset, d), half_chord2 = sphere->radius * sphere->radius - dot3(offset - middle * d, offset - middle * d);
    if (half_chord2 < 0) return FAR;
    const float near = middle - sqrt(half_chord2), far = middle + sqrt(half_chord2);
    return near > 0 ? near : far > 0 ? far : FAR;
}

// Where a ray goes next. `normal` faces it, and `ratio` is the refractive index here over that beyond.
float3 scattered(int finish, float3 d, float3 normal, float ratio, float4 chance) {
    const float cosine = -dot3(d, normal);
    // The normal plus a point on the unit sphere has Lambert's distribution.
    if (finish == MATT) return unit(1.0001f * normal + within((float3)(1, 0, 0), -1, chance.xy));
    const float beyond2 = 1 - ratio * ratio * (1 - cosine * cosine);
    if (finish == MIRROR || beyond2 < 0) return d + 2 * cosine * normal;
    const float beyond = sqrt(beyond2);
    const float s = (ratio * cosine - beyond) / (ratio * cosine + beyond), p = (cosine - ratio * beyond) / (cosine + ratio * beyond);
    return chance.z < (s * s + p * p) / 2 ? d + 2 * cosine * normal : unit(ratio * d + (ratio * cosine - beyond) * normal);
}

// The lamp's light on a white matt surface. Aiming a ray at it is far less noisy than waiting to hit it.
float3 lamplight(const Sky *sky, float3 at, float3 normal, float2 chance, constant Sphere *spheres, int spheres_count, Solids solids) {
    const float3 d = within(unit(sky->towards_lamp), LAMP_COSINE, chance);
    bool is_lit = dot3(d, normal) > 0;
    for (int s = 0; s < spheres_count && is_lit; s++) is_lit = distance_to(spheres + s, at, d) == FAR;
    return is_lit && solid_hit(solids, at, at + FAR * d).along > 1 ? sky->lamp * dot3(d, normal) * 2 * (1 - LAMP_COSINE) : (float3)(0);
}

// `light` holds the sum of a pixel's paths, and their number.
kernel void trace(global float4 *light, int screen_width, int screen_height, float3 camera, float3 camera_right, float3 camera_up,
                  float3 camera_forward, float field_of_view, uint intervals_at_rest, uint seed, uint interval,
                  constant Sphere *spheres, int spheres_count, constant float3 *solid_colors, int solid_colors_count, Sky sky, SOLIDS) {
    const int x = get_global_id(0), y = get_global_id(1), k = y * screen_width + x;
    const float2 jitter = uniform4(seed, k, 32 * interval).xy;
    const float2 across = ((float2)(x, y) + jitter - 0.5f * (float2)(screen_width, screen_height)) * (2 * tan(radians(field_of_view) / 2) / screen_height);
    float3 from = camera, d = unit(camera_forward + across.x * camera_right + across.y * camera_up), kept = 1, found = 0;
    int finish = MIRROR;

    for (int bounce = 1; bounce < 32; bounce++) {
        float reach = FAR;
        int nearest = -1;
        for (int s = 0; s < spheres_count; s++) {
            const float to_sphere = distance_to(spheres + s, from, d);
            if (to_sphere < reach) reach = to_sphere, nearest = s;
        }
        const Hit hit = solid_hit(THE_SOLIDS, from, from + reach * d);
        if (hit.along > 1 && nearest < 0) {
            found += kept * (sky.horizon + (sky.zenith - sky.horizon) * sqrt(at_least(d.z, 0)));
            if (finish != MATT && dot3(d, unit(sky.towards_lamp)) > LAMP_COSINE) found += kept * sky.lamp;
            break;
        }
        const bool is_solid = hit.along <= 1;
        from += (is_solid ? hit.along : 1) * reach * d;
        kept *= is_solid ? solid_colors[hit.solid % solid_colors_count] : spheres[nearest].color;
        const float3 outwards = is_solid ? hit.normal : unit(from - spheres[nearest].centre);
        const bool is_entering = dot3(d, outwards) < 0;
        const float4 chance = uniform4(seed, k, 32 * interval + bounce);
        finish = is_solid ? MATT : spheres[nearest].finish;
        d = scattered(finish, d, is_entering ? outwards : -outwards, is_entering ? 1 / GLASS_INDEX : GLASS_INDEX, chance);
        from += (dot3(d, outwards) > 0 ? 1e-4f : -1e-4f) * outwards;
        if (finish == MATT) found += kept * lamplight(&sky, from, outwards, chance.yz, spheres, spheres_count, THE_SOLIDS);

        // Russian roulette ends faint paths, and makes up for them in the others.
        const float survival = bounce < 3 ? 1 : at_most(at_least(kept.x, at_least(kept.y, kept.z)), 1);
        if (chance.w >= survival) break;
        kept /= survival;
    }
    light[k] = (intervals_at_rest > 0 ? light[k] : (float4)(0)) + (float4)(found, 1);
}

kernel void draw(global uchar4 *picture, global const float4 *light, int screen_width) {
    const int k = get_global_id(1) * screen_width + get_global_id(0);
    const float3 mean = light[k].xyz / at_least(light[k].w, 1);
    // This rolls the highlights off, and is close to sRGB's curve elsewhere.
    picture[k] = (uchar4)(convert_uchar3(255 * sqrt(mean * rsqrt(sqrt(1 + mean * mean * mean * mean))) + 0.5f), (uchar)255);
}
