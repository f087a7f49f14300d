// What the variations of a flame share.
//
// A variation takes the point (x, y) that its transform's affine part gives, and returns its own term,
// which includes its weight w. Its parameters follow, each with its default in a comment, and a genome
// names them after it, as in `julian_power`. The host reads those lists, and keeps only the variations
// that a genome uses, so each is one paragraph that starts with its signature.

// O'Neill's PCG-RXS-M-XS: a state, and an odd number that picks one of its streams.
typedef uint2 Random;

static inline float next_random(Random *random) {
    const uint state = random->x = random->x * 747796405u + random->y;
    const uint mixed = (state >> ((state >> 28) + 4) ^ state) * 277803737u;
    return ((mixed >> 22 ^ mixed) >> 8) * 0x1p-24f;
}

// `shear` and `shift` are the last four of the affine part's coefficients.
#define VARIATION float x, float y, float w, float2 shear, float2 shift, Random *random

#define PI M_PI_F
#define TINY 1e-10f
#define Z ((float2)(x, y))
#define R2 (x * x + y * y)
#define R sqrt(R2)
#define THETA atan2(x, y)  // from the y axis
#define PHI atan2(y, x)    // from the x axis
#define UNIFORM next_random(random)
#define NEAR_NORMAL near_normal(random)

static inline float near_normal(Random *random) {
    float sum = -2;
    for (int k = 0; k < 4; k++) sum += UNIFORM;
    return sum;
}

static inline float2 at_angle(float angle) { return (float2)(cos(angle), sin(angle)); }
static inline float2 times(float2 a, float2 b) { return (float2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }
static inline float2 over(float2 a, float2 b) { return times(a, (float2)(b.x, -b.y)) / (b.x * b.x + b.y * b.y); }
static inline float remainder_of(float a, float b) { return a - b * trunc(a / b); }

// The sine and cosine of x + iy.
static inline float2 complex_sin(float x, float y) { return (float2)(sin(x) * cosh(y), cos(x) * sinh(y)); }
static inline float2 complex_cos(float x, float y) { return (float2)(cos(x) * cosh(y), -sin(x) * sinh(y)); }

// Opens `count` gaps of this angle round the circle.
static inline float wedged(float a, float angle, float count) {
    return a * (1 - angle * count / (2 * PI)) + angle * floor((count * a + PI) / (2 * PI));
}
