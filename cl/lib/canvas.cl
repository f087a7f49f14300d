// Writing the points that OpenGL draws.

typedef struct {
    float4 placement;  // a position is drawn at position * w + xyz
    float gain, bias;  // a value's place along the palette is value * gain + bias
    uint quantity;     // which of the family's quantities to colour by
    uint count;
} Brush;

// The leading arguments of every painting kernel, and the same passed on.
#define CANVAS_ARGUMENTS global float4 *points, global uchar4 *colors, global const uchar4 *palette, const Brush brush
#define CANVAS points, colors, palette, brush

// `size` and `brightness` are 1 for an ordinary particle.
static inline void paint(CANVAS_ARGUMENTS, uint i, float3 position, float value, float size, float brightness) {
    const float along = at_most(at_least(value * brush.gain + brush.bias, 0.0f), 1.0f);
    points[i] = (float4)(position * brush.placement.w + brush.placement.xyz, size);
    colors[i] = (uchar4)(palette[(int)(along * 255.0f + 0.5f)].xyz, (uchar)(brightness * 255.0f + 0.5f));
}

static inline void hide(CANVAS_ARGUMENTS, uint i) {
    points[i] = (float4)(0.0f);
    colors[i] = (uchar4)(0);
}
