// Quick elementary functions, which take the built-in ones' names in a flame's kernels. They are good to
// about 1e-6 for moderate arguments. A CPU driver's own take most of a render's time in gaining the last bit.

static inline float lesser(float a, float b) { return a < b ? a : b; }
static inline float greater(float a, float b) { return a > b ? a : b; }

static inline float sin_of_turns(float turns) {
    // Adding and taking away 1.5 times 2^23 rounds to a whole number.
    const float part = fabs(turns) < 0x1p22f ? turns - ((turns + 0x1.8p23f) - 0x1.8p23f) : 0 * turns;
    const float a = 2 * M_PI_F * greater(lesser(part, 0.5f - part), -0.5f - part), a2 = a * a;
    return a * (1 + a2 * (-1.0f / 6 + a2 * (1.0f / 120 + a2 * (-1.0f / 5040 + a2 * (1.0f / 362880 - a2 * (1.0f / 39916800))))));
}

static inline float quick_sin(float angle) { return sin_of_turns(angle * (0.5f * M_1_PI_F)); }
static inline float quick_cos(float angle) { return sin_of_turns(angle * (0.5f * M_1_PI_F) + 0.25f); }
static inline float quick_tan(float angle) { return quick_sin(angle) / quick_cos(angle); }

// The polynomial is 4.4.49 of Abramowitz and Stegun.
static inline float quick_atan2(float y, float x) {
    const float across = fabs(x), up = fabs(y), t = lesser(across, up) / greater(greater(across, up), FLT_MIN), t2 = t * t;
    const float tail = 0.1065626393f + t2 * (-0.0752896400f + t2 * (0.0429096138f + t2 * (-0.0161657367f + t2 * 0.0028662257f)));
    const float least = t * (1 + t2 * (-0.3333314528f + t2 * (0.1999355085f + t2 * (-0.1420889944f + t2 * tail))));
    const float acute = up > across ? M_PI_2_F - least : least, angle = x < 0 ? M_PI_F - acute : acute;
    return y < 0 ? -angle : angle;
}

static inline float quick_pow(float x, float y) { return x > 0 ? exp(y * log(x)) : pow(x, y); }

// cosh(x) if `sign` is 1, and sinh(x) if it is -1.
static inline float hyperbolic(float x, float sign) {
    const float e = exp(x);
    return 0.5f * (e + sign / e);
}

// Some drivers' built-in functions are macros.
#undef sin
#undef cos
#undef tan
#undef atan2
#undef pow
#undef sinh
#undef cosh
#define sin quick_sin
#define cos quick_cos
#define tan quick_tan
#define atan2 quick_atan2
#define pow quick_pow
#define sinh(x) hyperbolic(x, -1)
#define cosh(x) hyperbolic(x, 1)
