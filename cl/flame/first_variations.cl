// The 49 variations in the appendix of Draves and Reckase, "The Fractal Flame Algorithm". Where the
// paper and the flam3 program differ, these draw what the program does.

static float2 variation_linear(VARIATION) { return w * Z; }

static float2 variation_sinusoidal(VARIATION) { return w * (float2)(sin(x), sin(y)); }

static float2 variation_spherical(VARIATION) { return w / (R2 + TINY) * Z; }

static float2 variation_swirl(VARIATION) { return w * times(Z, at_angle(R2).yx); }

static float2 variation_horseshoe(VARIATION) { return w / (R + TINY) * times(Z, Z); }

static float2 variation_polar(VARIATION) { return w * (float2)(THETA / PI, R - 1); }

static float2 variation_handkerchief(VARIATION) {
    const float theta = THETA;
    return w * R * (float2)(sin(theta + R), cos(theta - R));
}

static float2 variation_heart(VARIATION) { return w * R * at_angle(R * THETA).yx * (float2)(1, -1); }

static float2 variation_disc(VARIATION) { return w * THETA / PI * at_angle(PI * R).yx; }

static float2 variation_spiral(VARIATION) { return w / (R + TINY) * (float2)(y / R + sin(R), x / R - cos(R)); }

static float2 variation_hyperbolic(VARIATION) { return w * (float2)(x / (R2 + TINY), y); }

static float2 variation_diamond(VARIATION) { return w / R * Z * at_angle(R); }

static float2 variation_ex(VARIATION) {
    const float theta = THETA, a = sin(theta + R), b = cos(theta - R);
    return w * R * (float2)(a * a * a + b * b * b, a * a * a - b * b * b);
}

static float2 variation_julia(VARIATION) { return (UNIFORM < 0.5f ? w : -w) * sqrt(R) * at_angle(THETA / 2); }

static float2 variation_bent(VARIATION) { return w * (float2)(x < 0 ? 2 * x : x, y < 0 ? y / 2 : y); }

static float2 variation_waves(VARIATION) {
    const float2 phase = Z.yx / (shift * shift + TINY);
    return w * (Z + shear * (float2)(sin(phase.x), sin(phase.y)));
}

static float2 variation_fisheye(VARIATION) { return 2 * w / (R + 1) * Z.yx; }

static float2 variation_popcorn(VARIATION) { return w * (Z + shift * (float2)(sin(tan(3 * y)), sin(tan(3 * x)))); }

static float2 variation_exponential(VARIATION) { return w * exp(x - 1) * at_angle(PI * y); }

static float2 variation_power(VARIATION) { return w * pow(R, x / R) / R * Z.yx; }

static float2 variation_cosine(VARIATION) { return w * complex_cos(PI * x, y); }

static float2 variation_rings(VARIATION) {
    const float k = shift.x * shift.x + TINY;
    return w * (remainder_of(R + k, 2 * k) - k + R * (1 - k)) / R * Z.yx;
}

static float2 variation_fan(VARIATION) {
    const float t = PI * (shift.x * shift.x + TINY), theta = THETA;
    return w * R * at_angle(theta + (remainder_of(theta + shift.y, t) > t / 2 ? -t : t) / 2);
}

static float2 variation_blob(VARIATION, float low /* 0 */, float high /* 1 */, float waves /* 1 */) {
    return w * mix(low, high, (1 + sin(waves * THETA)) / 2) * Z;
}

static float2 variation_pdj(VARIATION, float a /* 0 */, float b /* 0 */, float c /* 0 */, float d /* 0 */) {
    return w * (float2)(sin(a * y) - cos(b * x), sin(c * x) - cos(d * y));
}

static float2 variation_fan2(VARIATION, float x_ /* 0 */, float y_ /* 0 */) {
    const float t = PI * (x_ * x_ + TINY), theta = THETA;
    return w * R * at_angle(theta + (remainder_of(theta + y_, t) > t / 2 ? -t : t) / 2).yx;
}

static float2 variation_rings2(VARIATION, float val /* 0 */) {
    const float k = val * val + TINY;
    return w * (remainder_of(R + k, 2 * k) - k + R * (1 - k)) / R * Z;
}

static float2 variation_eyefish(VARIATION) { return 2 * w / (R + 1) * Z; }

static float2 variation_bubble(VARIATION) { return 4 * w / (R2 + 4) * Z; }

static float2 variation_cylinder(VARIATION) { return w * (float2)(sin(x), y); }

static float2 variation_perspective(VARIATION, float angle /* 0 */, float dist /* 0 */) {
    return w * dist / (dist - y * sin(angle * PI / 2)) * (float2)(x, y * cos(angle * PI / 2));
}

static float2 variation_noise(VARIATION) {
    const float2 direction = at_angle(2 * PI * UNIFORM);
    return w * UNIFORM * Z * direction;
}

static float2 variation_julian(VARIATION, float power /* 1 */, float dist /* 1 */) {
    return w * pow(R2, dist / power / 2) * at_angle((PHI + 2 * PI * trunc(fabs(power) * UNIFORM)) / power);
}

static float2 variation_juliascope(VARIATION, float power /* 1 */, float dist /* 1 */) {
    const int root = fabs(power) * UNIFORM;
    return w * pow(R2, dist / power / 2) * at_angle((2 * PI * root + (root % 2 ? -1 : 1) * PHI) / power);
}

static float2 variation_blur(VARIATION) {
    const float2 direction = at_angle(2 * PI * UNIFORM);
    return w * UNIFORM * direction;
}

static float2 variation_gaussian_blur(VARIATION) {
    const float2 direction = at_angle(2 * PI * UNIFORM);
    return w * NEAR_NORMAL * direction;
}

static float2 variation_radial_blur(VARIATION, float angle /* 0 */) {
    const float2 zoom_spin = w * NEAR_NORMAL * at_angle(angle * PI / 2);
    return times(Z, at_angle(zoom_spin.y)) + (zoom_spin.x - 1) * Z;
}

static float2 variation_pie(VARIATION, float slices /* 6 */, float rotation /* 0 */, float thickness /* 0.5 */) {
    const float slice = trunc(UNIFORM * slices + 0.5f), within = UNIFORM * thickness;
    return w * UNIFORM * at_angle(rotation + 2 * PI * (slice + within) / slices);
}

static float2 variation_ngon(VARIATION, float sides /* 5 */, float power /* 3 */, float circle /* 1 */, float corners /* 2 */) {
    const float side = 2 * PI / sides, phi = PHI, past = phi - side * floor(phi / side);
    const float secant = 1 / (cos(past > side / 2 ? past - side : past) + TINY);
    return w * (corners * (secant - 1) + circle) / (pow(R2, power / 2) + TINY) * Z;
}

static float2 variation_curl(VARIATION, float c1 /* 1 */, float c2 /* 0 */) {
    return w * over(Z, (float2)(1, 0) + c1 * Z + c2 * times(Z, Z));
}

static float2 variation_rectangles(VARIATION, float x_ /* 1 */, float y_ /* 1 */) {
    const float2 size = (float2)(x_, y_);
    return w * (size == 0 ? Z : (2 * floor(Z / size) + 1) * size - Z);
}

static float2 variation_arch(VARIATION) {
    const float2 turn = at_angle(PI * w * UNIFORM);
    return w * turn.y * (float2)(1, turn.y / turn.x);
}

static float2 variation_tangent(VARIATION) { return w / cos(y) * (float2)(sin(x), sin(y)); }

static float2 variation_square(VARIATION) {
    const float first = UNIFORM;
    return w * ((float2)(first, UNIFORM) - 0.5f);
}

static float2 variation_rays(VARIATION) { return w * w * tan(PI * w * UNIFORM) / (R2 + TINY) * (float2)(cos(x), sin(y)); }

static float2 variation_blade(VARIATION) {
    const float2 turn = at_angle(UNIFORM * w * R);
    return w * x * (float2)(turn.x + turn.y, turn.x - turn.y);
}

static float2 variation_secant2(VARIATION) {
    const float secant = 1 / cos(w * R);
    return w * (float2)(x, secant + (secant < 0 ? 1 : -1));
}

static float2 variation_twintrian(VARIATION) {
    const float2 turn = at_angle(UNIFORM * w * R);
    const float t = turn.y * turn.y > 0 ? log10(turn.y * turn.y) + turn.x : -30;
    return w * x * (float2)(t, t - PI * turn.y);
}

static float2 variation_cross(VARIATION) { return w / sqrt((x * x - y * y) * (x * x - y * y) + TINY) * Z; }
