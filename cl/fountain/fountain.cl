// Particles that are born, fly, die and are born again. Each launch covers one emitter's slots.
#include "fountain/flight.cl"
#include "lib/canvas.cl"
#include "lib/random.cl"
#include "lib/reduce.cl"

// The values of `shape`.
#define DISC 1
#define SPHERE 2

typedef struct {
    float4 position;   // w: the mean lifetime
    float4 direction;  // w: speed
    float4 across;     // w: 1 - cos(spread)
    float4 along;      // w: speed variation
    float4 scatter;    // w: radius
    uint2 seed;
    uint first, count;
    float cycle;  // a slot's mean time from birth to birth
    float lifetime_variation;
    uint shape;
    uint bursts;  // how many share the slots, or 0 for a steady stream
    uint own_first, own;  // the slots among its own that this rank has
    uint base;            // the slot at the start of this rank's arrays
} Emitter;

// Stored as two float4, whose w hold the bits of `phase` and `life`. An integer phase makes a life
// equally long however it is cut into sub-intervals.
typedef struct {
    float3 position, velocity;
    uint phase;  // the age, in 2^-32 of the time to the next birth
    uint life;   // how many times the slot has been born, and GONE if it is unborn or dead
} Drop;

#define GONE 0x80000000u

static inline void load_drop(Drop *drop, float4 position, float4 velocity) {
    drop->position = position.xyz, drop->phase = as_uint(position.w);
    drop->velocity = velocity.xyz, drop->life = as_uint(velocity.w);
}

static inline void store_drop(global float4 *position, global float4 *velocity, uint place, Drop drop,
                              global uint *fault) {
    require(is_finite3(drop.position) && is_finite3(drop.velocity), fault);
    position[place] = (float4)(drop.position, as_float(drop.phase));
    velocity[place] = (float4)(drop.velocity, as_float(drop.life));
}

// The lifetime, and the time to the next birth. Life 0 is the one that is under way at the start. In
// a stream a long life is the likelier to be under way, so life 0 is drawn with that weight, and the rate starts steady.
static inline float2 span_of(const Emitter *emitter, uint slot, uint life) {
    const float v = emitter->lifetime_variation;
    if (v == 0.0f) return (float2)(emitter->position.w, emitter->cycle);
    const float u = random_uniform((uint4)(slot, life & ~GONE, 1, 0), emitter->seed).w;
    const bool is_caught = (life & ~GONE) == 0 && emitter->bursts == 0;
    const float lifetime = emitter->position.w * (is_caught ? sqrt((1.0f - v) * (1.0f - v) + 4.0f * v * u) : 1.0f + v * (2.0f * u - 1.0f));
    return (float2)(lifetime, emitter->bursts > 0 ? emitter->cycle : lifetime);
}

static inline float age_of(const Drop *drop, float2 span) { return drop->phase * 0x1p-32f * span.y; }
static inline uint phase_of(float age, float2 span) { return (uint)at_most(age / span.y * 0x1p32f + 0.5f, 0x1.fffffep31f); }

// Random numbers that a burst's particles have in common.
static inline float4 burst_draws(const Emitter *emitter, uint slot, uint life) {
    const uint member = slot - emitter->first;
    return random_uniform((uint4)(emitter->bursts > 0 ? emitter->first + member % emitter->bursts : slot, life, 2, 0), emitter->seed);
}

static inline float3 about_axis(const Emitter *emitter, float height, float radius, float turn) {
    return emitter->direction.xyz * height + (emitter->across.xyz * cospi(2.0f * turn) + emitter->along.xyz * sinpi(2.0f * turn)) * radius;
}

// Puts a particle uniformly in the emitter's shape, heading uniformly over its cone.
static inline void emit(Drop *drop, const Emitter *emitter, uint slot) {
    const float4 u = random_uniform((uint4)(slot, drop->life, 0, 0), emitter->seed);
    const float dip = u.x * emitter->across.w, speed = emitter->direction.w * (1.0f + emitter->along.w * (2.0f * u.z - 1.0f));
    drop->velocity = speed * about_axis(emitter, 1.0f - dip, sqrt(dip * (2.0f - dip)), u.y);
    drop->position = emitter->position.xyz;
    if (emitter->shape != 0) {
        const float4 w = random_uniform((uint4)(slot, drop->life, 1, 0), emitter->seed);
        const float rise = emitter->shape == SPHERE ? 2.0f * w.z - 1.0f : 0.0f;
        const float reach = emitter->scatter.w * (emitter->shape == SPHERE ? cbrt(w.x) : sqrt(w.x));
        drop->position += reach * about_axis(emitter, rise, sqrt(1.0f - rise * rise), w.y);
    }
    if (dot3(emitter->scatter.xyz, emitter->scatter.xyz) > 0.0f)
        drop->position += emitter->scatter.xyz * (2.0f * burst_draws(emitter, slot, drop->life).xyz - 1.0f);
}

// A stream's slots fall due in turn, and a burst's together, `delay` after the start. If
// `warm_steps` is not 0, each starts in mid-life, flown there in up to that many steps.
kernel void fountain_start(global float4 *position, global float4 *velocity, ENVIRONMENT_ARGUMENTS, const Emitter emitter,
                           uint delay, uint warm_steps, global uint *fault) {
    const uint slot = emitter.own_first + get_global_id(0), k = slot - emitter.first;
    if (get_global_id(0) >= emitter.own) return;
    const uint due = emitter.bursts > 0 ? delay + (uint)(((ulong)(k % emitter.bursts) << 32) / emitter.bursts)
                                        : (uint)(((2 * (ulong)k + 1) << 31) / emitter.count);
    Drop drop = {emitter.position.xyz, (float3)(0.0f), -due, 0};
    const float2 span = span_of(&emitter, slot, 0);
    if ((warm_steps > 0 || due == 0) && age_of(&drop, span) <= span.x) {
        emit(&drop, &emitter, slot);
        const uint steps = 1 + (uint)((ulong)drop.phase * warm_steps >> 32);
        const float t = age_of(&drop, span) / steps;
        for (uint s = 0; s < steps; s++) fly(ENVIRONMENT, &drop.position, &drop.velocity, t, flight(environment.gravity.w, t));
    } else drop.life = GONE;
    store_drop(position, velocity, slot - emitter.base, drop, fault);
}

// A birth falls where it is due within a sub-interval.
kernel void fountain_step(global float4 *position, global float4 *velocity, ENVIRONMENT_ARGUMENTS, const Emitter emitter,
                          float dt, uint intervals, global uint *fault) {
    const uint slot = emitter.own_first + get_global_id(0);
    if (get_global_id(0) >= emitter.own) return;
    Drop drop;
    load_drop(&drop, position[slot - emitter.base], velocity[slot - emitter.base]);
    const float3 whole = flight(environment.gravity.w, dt);
    float2 span = span_of(&emitter, slot, drop.life);
    uint ageing = phase_of(dt, span);
    for (uint s = 0; s < intervals; s++) {
        float t = dt;
        float3 step = whole;
        drop.phase += ageing;
        if (drop.phase < ageing) {
            t = age_of(&drop, span), step = flight(environment.gravity.w, t);
            drop.life = (drop.life + 1) & ~GONE;
            span = span_of(&emitter, slot, drop.life);
            drop.phase = phase_of(t, span), ageing = phase_of(dt, span);
            emit(&drop, &emitter, slot);
        }
        if (age_of(&drop, span) > span.x) drop.life |= GONE;
        if (drop.life < GONE) fly(ENVIRONMENT, &drop.position, &drop.velocity, t, step);
    }
    store_drop(position, velocity, slot - emitter.base, drop, fault);
}

// How an emitter's particles look through their lives: stops that are evenly spaced from birth to death.
typedef struct {
    float4 colors[8];
    float sizes[8];
    float last_color, last_size;  // the index of each last stop; below 0 to use the palette
    float fade;
    float hue_variation;  // in half turns
} ParticleStyle;

kernel void fountain_paint(CANVAS_ARGUMENTS, global const float4 *position, global const float4 *velocity,
                           const Emitter emitter, global const ParticleStyle *styles, uint index, uint by_speed) {
    const uint slot = emitter.first + get_global_id(0);
    if (get_global_id(0) >= emitter.count) return;
    Drop drop;
    load_drop(&drop, position[slot], velocity[slot]);
    if (drop.life >= GONE) {
        hide(CANVAS, slot);
        return;
    }
    global const ParticleStyle *style = styles + index;
    const float2 span = span_of(&emitter, slot, drop.life);
    const float spent = at_most(age_of(&drop, span) / span.x, 0.9999f), s = spent * style->last_size;
    paint(CANVAS, slot, drop.position, drop.velocity, by_speed ? sqrt(dot3(drop.velocity, drop.velocity)) : spent,
          mix(style->sizes[(int)s], style->sizes[(int)s + 1], s - (int)s), 1.0f - style->fade * spent * spent);
    if (painting.by_id) mark_life(marks, slot, drop.life);
    if (painting.quantity > 0 || style->last_color < 0.0f) return;

    const float c = spent * style->last_color;
    float3 color = mix(style->colors[(int)c].xyz, style->colors[(int)c + 1].xyz, c - (int)c);
    if (style->hue_variation > 0.0f) {
        // A turn about the grey axis.
        const float turn = style->hue_variation * (2.0f * burst_draws(&emitter, slot, drop.life).w - 1.0f);
        const float grey = (color.x + color.y + color.z) / 3.0f;
        color = grey + (color - grey) * cospi(turn) + (color.zxy - color.yzx) * (sinpi(turn) * 0.57735f);
    }
    tint(marks, slot, color);
}

GROUP_KERNEL void fountain_measure(global const float4 *position, global const float4 *velocity, uint count,
                                   global Accumulator *partials) {
    local Accumulator scratch[GROUP];
    Accumulator alive = NO_SUM, speed = NO_SUM, top = NO_MAX;
    FOR_MY_SHARE(slot, count) {
        Drop drop;
        load_drop(&drop, position[slot], velocity[slot]);
        if (drop.life >= GONE) continue;
        alive = compensated_add(alive, 1.0f);
        speed = compensated_add(speed, length(drop.velocity));
        top = running_max(top, drop.position.z);
    }
    reduce_put(partials, 0, alive, false, scratch);
    reduce_put(partials, 1, speed, false, scratch);
    reduce_put(partials, 2, top, true, scratch);
}
