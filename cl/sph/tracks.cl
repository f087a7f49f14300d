// Prescribed motion, as cubic pieces in time. Its channels are x, y, z, roll, pitch and yaw, and then the load that a
// paddle expects. An inlet uses only the first, as a factor on its speed.

typedef struct {
    float coefficients[32];  // for each power of the seconds since its start, eight channels
    ulong start;             // in ticks
} Segment;

typedef struct {
    ulong period, end;  // it repeats unless its period is 0, and stands still after its end
    uint first, count;  // its segments
    float tick;         // in seconds
    float easing;       // it is multiplied by 1 - exp(-easing t), unless this is 0
} Track;

typedef struct {
    float8 value, rate, acceleration;
} Channels;

static inline Channels track_at(global const Track *track, global const Segment *segments, ulong ticks) {
    const ulong time = min(ticks, track->end), phase = track->period > 0 ? time % track->period : time;
    uint low = track->first;
    for (uint size = track->count; size > 1; size -= size / 2) low += segments[low + size / 2].start <= phase ? size / 2 : 0;
    global const float *c = segments[low].coefficients;
    const float8 c1 = vload8(1, c), c2 = vload8(2, c), c3 = vload8(3, c);
    const float t = (phase - segments[low].start) * track->tick, k = track->easing, fading = k > 0.0f ? exp(-k * (time * track->tick)) : 0.0f;
    const float8 x = vload8(0, c) + t * (c1 + t * (c2 + t * c3)), v = c1 + t * (2.0f * c2 + 3.0f * t * c3), a = 2.0f * c2 + 6.0f * t * c3;
    const float is_on = ticks < track->end ? 1.0f : 0.0f;
    // Nothing accelerates until the first sub-interval.
    const Channels now = {(1.0f - fading) * x, is_on * ((1.0f - fading) * v + k * fading * x),
                          (ticks > 0 ? is_on : 0.0f) * ((1.0f - fading) * a + k * fading * (2.0f * v - k * x))};
    return now;
}
