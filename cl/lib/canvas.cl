// Writing the points that are drawn.

typedef struct {
    float4 placement;  // a position is drawn at position * w + xyz
    float gain, bias;  // a value's place along the palette is value * gain + bias
    uint quantity;     // which of the family's quantities to colour by
    uint count;
    uint by_id;  // whether a particle must have the same point in every picture
    uint sample_shift;
} PaintParameters;

// The leading arguments of every painting kernel, and the same passed on.
#define CANVAS_ARGUMENTS \
    global float4 *points, global uchar8 *marks, global const uchar4 *palette, global float4 *samples, const PaintParameters painting
#define CANVAS points, marks, palette, samples, painting

static inline float unit_clamp(float x) { return at_most(at_least(x, 0.0f), 1.0f); }
static inline uchar byte_of(float x) { return (uchar)(unit_clamp(x) * 255.0f + 0.5f); }

// A few points are kept aside with their places along the palette, for `sample_percentiles`.
static inline void keep_sample(CANVAS_ARGUMENTS, uint i, float4 sample) {
    if ((i & ((1u << painting.sample_shift) - 1)) == 0) samples[i >> painting.sample_shift] = sample;
}

// `size` and `brightness` are 1 for an ordinary particle.
static inline void paint(CANVAS_ARGUMENTS, uint i, float3 position, float3 velocity, float value, float size,
                         float brightness) {
    const float along = value * painting.gain + painting.bias;
    const float3 at = position * painting.placement.w + painting.placement.xyz;
    const float3 heading = 0.5f + velocity * (0.5f * quick_rsqrt(dot3(velocity, velocity) + 1e-30f));
    points[i] = (float4)(at, size);
    marks[i] = (uchar8)(palette[byte_of(along)].xyz, byte_of(brightness), byte_of(heading.x), byte_of(heading.y),
                        byte_of(heading.z), (uchar)0);
    keep_sample(CANVAS, i, size > 0.0f ? (float4)(at, along) : (float4)(NAN));
}

// Gives a painted point an sRGB colour that is not the palette's.
static inline void tint(global uchar8 *marks, uint i, float3 color) {
    marks[i].s012 = (uchar3)(byte_of(color.x), byte_of(color.y), byte_of(color.z));
}

// A trail breaks where this number changes.
static inline void mark_life(global uchar8 *marks, uint i, uint life) { marks[i].s7 = (uchar)life; }

static inline void hide(CANVAS_ARGUMENTS, uint i) {
    points[i] = (float4)(0.0f);
    marks[i] = (uchar8)(0);
    keep_sample(CANVAS, i, (float4)(NAN));
}
