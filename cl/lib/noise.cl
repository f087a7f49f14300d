// Smooth noise on the integer lattice. Its features are about one unit across.

// Scrambles 32 bits: the finaliser of Appleby's MurmurHash3.
static inline uint noise_hash(uint h) {
    h = (h ^ h >> 16) * 0x85ebca6bu;
    h = (h ^ h >> 13) * 0xc2b2ae35u;
    return h ^ h >> 16;
}

static inline uint noise_at(int3 corner, uint seed) {
    return noise_hash(((uint)corner.x * 0x9e3779b1u + (uint)corner.y * 0x7feb352du + (uint)corner.z * 0x846ca68bu) ^ seed);
}

// Each component is uniform from -1 to 1.
static inline float3 noise_vector(uint bits) {
    return (float3)(bits & 1023, bits >> 10 & 1023, bits >> 20 & 1023) * (2.0f / 1023.0f) - 1.0f;
}

// Runs the statements up to END_CORNERS for the eight lattice points round p. They can use the
// point's random `bits`, the offset `d` from it, and its `weight` and that weight's `slope`.
#define FOR_EACH_CORNER(p, seed)                                                               \
    const float3 cell = floor(p), f = (p) - cell;                                              \
    const float3 fade = f * f * f * (f * (6.0f * f - 15.0f) + 10.0f);                          \
    const float3 rise = 30.0f * f * f * (1.0f - f) * (1.0f - f);                               \
    for (int k = 0; k < 8; k++) {                                                              \
        const int3 step = (int3)(k & 1, k >> 1 & 1, k >> 2);                                   \
        const float3 far = convert_float3(step), d = f - far, toward = 2.0f * far - 1.0f;      \
        const float3 w = 1.0f - far + toward * fade, slope = toward * rise * w.yzx * w.zxy;    \
        const float weight = w.x * w.y * w.z;                                                  \
        const uint bits = noise_at(convert_int3(cell) + step, seed);
#define END_CORNERS }

// Perlin's gradient noise, from about -1 to 1.
static inline float gradient_noise(float3 p, uint seed) {
    float sum = 0.0f;
    FOR_EACH_CORNER(p, seed)
        sum += weight * dot3(noise_vector(bits), d);
    END_CORNERS
    return 1.5f * sum;
}

// A swirling velocity with no divergence and a typical speed of 1 (Bridson, Hourihan and Nordenstam,
// SIGGRAPH 2007). It is the curl of the sum of weight * (u x d), where u is each lattice point's own
// velocity. `phase` is the cosine and sine of an angle that changes the pattern smoothly.
static inline float3 curl_noise(float3 p, float2 phase, uint seed) {
    float3 sum = 0.0f;
    FOR_EACH_CORNER(p, seed)
        const float3 u = phase.x * noise_vector(bits) + phase.y * noise_vector(noise_hash(bits));
        sum += u * (2.0f * weight + dot3(slope, d)) - d * dot3(slope, u);
    END_CORNERS
    return 0.85f * sum;
}
