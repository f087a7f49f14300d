// Particles that fly, bounce and are born again. Each launch covers one emitter's slots.
#include "lib/canvas.cl"
#include "lib/random.cl"
#include "lib/reduce.cl"

typedef struct {
    float4 gravity;  // w: drag, per second
    float floor, restitution, friction, unused;
} World;

typedef struct {
    float4 position;   // w: lifetime
    float4 direction;  // w: speed
    float4 across;     // w: 1 - cos(spread)
    float4 along;      // w: speed variation
    uint2 seed;
    uint first, count;
} Emitter;

// Stored as two float4, whose w hold the bits of `phase` and `life`. An integer phase makes every
// life equally long however it is cut into sub-intervals.
typedef struct {
    float3 position, velocity;
    uint phase;  // the age, in 2^-32 of the lifetime
    uint life;   // how many times the slot has been born
} Drop;

static inline void load_drop(Drop *drop, float4 position, float4 velocity) {
    drop->position = position.xyz, drop->phase = as_uint(position.w);
    drop->velocity = velocity.xyz, drop->life = as_uint(velocity.w);
}

static inline void store_drop(global float4 *position, global float4 *velocity, uint slot, Drop drop,
                              global uint *fault) {
    require(is_finite3(drop.position) && is_finite3(drop.velocity), fault);
    position[slot] = (float4)(drop.position, as_float(drop.phase));
    velocity[slot] = (float4)(drop.velocity, as_float(drop.life));
}

// The exact solution of v' = g - k v over a time t is v = v0 decay + g first and
// x = x0 + v0 first + g second. This gives (decay, first, second).
static inline float3 flight(float k, float t) {
    const float x = k * t;
    if (x > 0.25f) {
        const float decay = exp(-x), first = (1.0f - decay) / k;
        return (float3)(decay, first, (t - first) / k);
    }
    // The closed form cancels badly here, so use the series of (exp(-x) - 1 + x) / x^2.
    const float s = 0.5f - x * (1.0f / 6 - x * (1.0f / 24 - x * (1.0f / 120 - x * (1.0f / 720 - x * (1.0f / 5040)))));
    return (float3)(1.0f - x * (1.0f - x * s), t * (1.0f - x * s), t * t * s);
}

static inline void fly(Drop *drop, const World *world, float3 flight) {
    const float3 g = world->gravity.xyz;
    drop->position += drop->velocity * flight.y + g * flight.z;
    drop->velocity = drop->velocity * flight.x + g * flight.y;
    if (drop->position.z < world->floor) {
        drop->position.z = world->floor + (world->floor - drop->position.z) * world->restitution;
        // Coulomb friction: the impulse along the floor is at most `friction` times that across it.
        const float impulse = (1.0f + world->restitution) * at_least(-drop->velocity.z, 0.0f);
        const float sliding = sqrt(drop->velocity.x * drop->velocity.x + drop->velocity.y * drop->velocity.y);
        const float lost = world->friction * impulse;
        drop->velocity.xy *= sliding > lost ? 1.0f - lost / sliding : 0.0f;
        drop->velocity.z += impulse;
    }
}

static inline float age_of(const Drop *drop, const Emitter *emitter) {
    return drop->phase * 0x1p-32f * emitter->position.w;
}

// Starts the slot's next life, in a direction that is uniform over the cone.
static inline void be_born(Drop *drop, const Emitter *emitter, uint slot) {
    drop->life++;
    const float4 u = random_uniform((uint4)(slot, drop->life, 0, 0), emitter->seed);
    const float dip = u.x * emitter->across.w, side = sqrt(dip * (2.0f - dip));
    const float3 heading = emitter->direction.xyz * (1.0f - dip) +
                           (emitter->across.xyz * cospi(2.0f * u.y) + emitter->along.xyz * sinpi(2.0f * u.y)) * side;
    drop->position = emitter->position.xyz;
    drop->velocity = heading * (emitter->direction.w * (1.0f + emitter->along.w * (2.0f * u.z - 1.0f)));
}

// Slots are born in turn, evenly through one lifetime. If `warm_steps` is not 0, each starts as if
// its previous life were under way, flown in that many steps.
kernel void fountain_start(global float4 *position, global float4 *velocity, const World world,
                           const Emitter emitter, uint warm_steps, global uint *fault) {
    const uint k = get_global_id(0), slot = emitter.first + k;
    if (k >= emitter.count) return;
    Drop drop = {emitter.position.xyz, (float3)(0.0f), ~(uint)(((2 * (ulong)k + 1) << 31) / emitter.count), 0};
    if (warm_steps > 0) {
        be_born(&drop, &emitter, slot);
        const float3 step = flight(world.gravity.w, age_of(&drop, &emitter) / warm_steps);
        for (uint s = 0; s < warm_steps; s++) fly(&drop, &world, step);
    }
    store_drop(position, velocity, slot, drop, fault);
}

// `ageing` is a sub-interval in 2^-32 of the lifetime. A birth falls where it is due within one.
kernel void fountain_step(global float4 *position, global float4 *velocity, const World world,
                          const Emitter emitter, float dt, uint ageing, uint intervals, global uint *fault) {
    const uint slot = emitter.first + get_global_id(0);
    if (get_global_id(0) >= emitter.count) return;
    Drop drop;
    load_drop(&drop, position[slot], velocity[slot]);
    const float3 whole = flight(world.gravity.w, dt);
    for (uint s = 0; s < intervals; s++) {
        float3 step = whole;
        drop.phase += ageing;
        if (drop.phase < ageing) {
            be_born(&drop, &emitter, slot);
            step = flight(world.gravity.w, age_of(&drop, &emitter));
        }
        if (drop.life > 0) fly(&drop, &world, step);
    }
    store_drop(position, velocity, slot, drop, fault);
}

kernel void fountain_paint(CANVAS_ARGUMENTS, global const float4 *position, global const float4 *velocity,
                           const Emitter emitter) {
    const uint slot = emitter.first + get_global_id(0);
    if (get_global_id(0) >= emitter.count) return;
    Drop drop;
    load_drop(&drop, position[slot], velocity[slot]);
    const float spent = drop.phase * 0x1p-32f;
    const float value = brush.quantity == 0 ? spent : sqrt(dot3(drop.velocity, drop.velocity));
    if (drop.life > 0) paint(CANVAS, slot, drop.position, value, 1.0f, 1.0f - spent * spent);
    else hide(CANVAS, slot);
}

GROUP_KERNEL void fountain_measure(global const float4 *position, global const float4 *velocity, uint count,
                                   global Tally *partials) {
    local Tally scratch[GROUP];
    Tally alive = NO_SUM, speed = NO_SUM, top = NO_MAX;
    FOR_MY_SHARE(slot, count) {
        Drop drop;
        load_drop(&drop, position[slot], velocity[slot]);
        if (drop.life == 0) continue;
        alive = tally_add(alive, 1.0f);
        speed = tally_add(speed, length(drop.velocity));
        top = tally_max(top, drop.position.z);
    }
    reduce_put(partials, 0, alive, false, scratch);
    reduce_put(partials, 1, speed, false, scratch);
    reduce_put(partials, 2, top, true, scratch);
}
