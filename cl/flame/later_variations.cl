// The variations that flam3 has gained since Draves and Reckase's paper, up to its version 3.1.

static float2 variation_disc2(VARIATION, float rot /* 0 */, float twist /* 0 */) {
    const float excess = fabs(twist) > 2 * PI ? twist - copysign(2 * PI, twist) : 0;
    return w * THETA / PI * (at_angle(PI * rot * (x + y)).yx + (1 + excess) * (at_angle(twist) - (float2)(1, 0)));
}

static float2 variation_super_shape(VARIATION, float rnd /* 0 */, float m /* 0 */, float n1 /* 1 */, float n2 /* 1 */, float n3 /* 1 */, float holes /* 0 */) {
    const float2 turn = fabs(at_angle((m * PHI + PI) / 4));
    return w * (mix(R, UNIFORM, clamp(rnd, 0.0f, 1.0f)) - holes) * pow(pow(turn.x, n2) + pow(turn.y, n3), -1 / n1) / R * Z;
}

static float2 variation_flower(VARIATION, float petals /* 0 */, float holes /* 0 */) {
    return w * (UNIFORM - holes) * cos(petals * PHI) / R * Z;
}

static float2 variation_conic(VARIATION, float eccentricity /* 1 */, float holes /* 0 */) {
    return w * (UNIFORM - holes) * eccentricity / (R + eccentricity * x) * Z;
}

static float2 variation_parabola(VARIATION, float height /* 0 */, float width /* 0 */) {
    const float first = UNIFORM;
    return w * (float2)(height * sin(R) * sin(R) * first, width * cos(R) * UNIFORM);
}

static float2 variation_bent2(VARIATION, float x_ /* 1 */, float y_ /* 1 */) { return w * (Z < 0 ? Z * (float2)(x_, y_) : Z); }

static float2 variation_bipolar(VARIATION, float shift_ /* 0 */) {
    const float turns = atan2(2 * y, R2 - 1) / PI - shift_;
    return w * (float2)(log((R2 + 1 + 2 * x) / (R2 + 1 - 2 * x)) / (2 * PI), turns - 2 * rint(turns / 2));
}

static float2 variation_boarders(VARIATION) {
    const float2 cell = rint(Z), within = Z - cell;
    const float2 outwards = within / fmax(fabs(within.x), fabs(within.y));
    return w * (cell + within / 2 + (UNIFORM < 0.75f ? outwards / 4 : (float2)(0)));
}

static float2 variation_butterfly(VARIATION) {
    return w * 4 / sqrt(3 * PI) * sqrt(fabs(x * y) / (TINY + x * x + 4 * y * y)) * (float2)(x, 2 * y);
}

static float2 variation_cell(VARIATION, float size /* 1 */) {
    const float2 cell = floor(Z / size), interleaved = cell < 0 ? -2 * cell - 1 : 2 * cell;
    return w * (Z + (interleaved - cell) * size) * (float2)(1, -1);
}

static float2 variation_cpow(VARIATION, float r /* 1 */, float i /* 0 */, float power /* 1 */) {
    const float2 exponent = times((float2)(r, i) / power, (float2)(log(R2) / 2, PHI));
    return w * exp(exponent.x) * at_angle(exponent.y + 2 * PI * floor(power * UNIFORM) / power);
}

static float2 variation_curve(VARIATION, float xamp /* 0 */, float yamp /* 0 */, float xlength /* 1 */, float ylength /* 1 */) {
    return w * (Z + (float2)(xamp, yamp) * exp(-Z.yx * Z.yx / fmax((float2)(xlength * xlength, ylength * ylength), 1e-20f)));
}

static float2 variation_edisc(VARIATION) {
    const float axis = fmax((hypot(x + 1, y) + hypot(x - 1, y)) / 2, 1.0f);
    const float a = log(axis + sqrt(axis - 1)), b = acos(clamp(x / axis, -1.0f, 1.0f));
    return w / 11.57034632f * (float2)(cosh(b) * cos(a), (y > 0 ? 1 : -1) * sinh(b) * sin(a));
}

static float2 variation_elliptic(VARIATION) {
    const float axis = fmax((hypot(x + 1, y) + hypot(x - 1, y)) / 2, 1.0f);
    return 2 * w / PI * (float2)(asin(clamp(x / axis, -1.0f, 1.0f)), (y > 0 ? 1 : -1) * log(axis + sqrt(axis - 1)));
}

static float2 variation_escher(VARIATION, float beta /* 0 */) {
    const float2 exponent = times((at_angle(beta) + (float2)(1, 0)) / 2, (float2)(log(R2) / 2, PHI));
    return w * exp(exponent.x) * at_angle(exponent.y);
}

static float2 variation_foci(VARIATION) { return w / (cosh(x) - cos(y)) * (float2)(sinh(x), sin(y)); }

static float2 variation_lazysusan(VARIATION, float spin /* 0 */, float space /* 0 */, float twist /* 0 */, float x_ /* 0 */, float y_ /* 0 */) {
    const float2 centre = (float2)(x_, -y_), d = Z - centre;
    const float r = sqrt(d.x * d.x + d.y * d.y);
    return centre + w * (r < w ? times(d, at_angle(spin + twist * (w - r))) : (1 + space / r) * d);
}

static float2 variation_loonie(VARIATION) { return w * (R2 < w * w ? sqrt(w * w / R2 - 1) : 1) * Z; }

static float2 variation_pre_blur(VARIATION) {
    // Unlike the others, this is added to the point before they see it.
    const float2 direction = at_angle(2 * PI * UNIFORM);
    return w * NEAR_NORMAL * direction;
}

static float2 variation_modulus(VARIATION, float x_ /* 0 */, float y_ /* 0 */) {
    const float2 size = (float2)(x_, y_);
    return w * (Z > size ? fmod(Z + size, 2 * size) - size : Z < -size ? size - fmod(size - Z, 2 * size) : Z);
}

static float2 variation_oscilloscope(VARIATION, float separation /* 1 */, float frequency /* 3.14159265 */, float amplitude /* 1 */, float damping /* 0 */) {
    return w * (float2)(x, fabs(y) <= amplitude * exp(-damping * fabs(x)) * cos(2 * PI * frequency * x) + separation ? -y : y);
}

static float2 variation_polar2(VARIATION) { return w / PI * (float2)(THETA, log(R2) / 2); }

static float2 variation_popcorn2(VARIATION, float x_ /* 0 */, float y_ /* 0 */, float c /* 0 */) {
    return w * (float2)(x + x_ * sin(tan(c * y)), y + y_ * sin(tan(c * x)));
}

static float2 variation_scry(VARIATION) { return Z / (R * (R2 + 1 / (w + TINY))); }

static float2 variation_separation(VARIATION, float x_ /* 0 */, float y_ /* 0 */, float xinside /* 0 */, float yinside /* 0 */) {
    return w * (copysign(sqrt(Z * Z + (float2)(x_ * x_, y_ * y_)), Z) - Z * (float2)(xinside, yinside));
}

static float2 variation_split(VARIATION, float xsize /* 0 */, float ysize /* 0 */) {
    return w * (float2)(cos(PI * ysize * y) < 0 ? -x : x, cos(PI * xsize * x) < 0 ? -y : y);
}

static float2 variation_splits(VARIATION, float x_ /* 0 */, float y_ /* 0 */) {
    return w * (float2)(x < 0 ? x - x_ : x + x_, y < 0 ? y - y_ : y + y_);
}

static float2 variation_stripes(VARIATION, float space /* 0 */, float warp /* 0 */) {
    const float within = x - floor(x + 0.5f);
    return w * (float2)(x - within * space, y + within * within * warp);
}

static float2 variation_wedge(VARIATION, float angle /* 0 */, float hole /* 0 */, float count /* 1 */, float swirl /* 0 */) {
    return w * (R + hole) * at_angle(wedged(PHI + swirl * R, angle, count));
}

static float2 variation_wedge_julia(VARIATION, float angle /* 0 */, float count /* 1 */, float power /* 1 */, float dist /* 0 */) {
    return w * pow(R2, dist / power / 2) * at_angle(wedged((PHI + 2 * PI * trunc(fabs(power) * UNIFORM)) / power, angle, count));
}

static float2 variation_wedge_sph(VARIATION, float angle /* 0 */, float hole /* 0 */, float count /* 1 */, float swirl /* 0 */) {
    return w * (1 / (R + TINY) + hole) * at_angle(wedged(PHI + swirl / (R + TINY), angle, count));
}

static float2 variation_whorl(VARIATION, float inside /* 0 */, float outside /* 0 */) {
    return w * times(Z, at_angle((R < w ? inside : outside) / (w - R)));
}

static float2 variation_waves2(VARIATION, float scalex /* 0 */, float scaley /* 0 */, float freqx /* 0 */, float freqy /* 0 */) {
    return w * (float2)(x + scalex * sin(freqx * y), y + scaley * sin(freqy * x));
}

static float2 variation_exp(VARIATION) { return w * exp(x) * at_angle(y); }

static float2 variation_log(VARIATION) { return w * (float2)(log(R2) / 2, PHI); }

static float2 variation_sin(VARIATION) { return w * complex_sin(x, y); }

static float2 variation_cos(VARIATION) { return w * complex_cos(x, y); }

static float2 variation_tan(VARIATION) { return w * over(complex_sin(x, y), complex_cos(x, y)); }

static float2 variation_sec(VARIATION) { return over((float2)(w, 0), complex_cos(x, y)); }

static float2 variation_csc(VARIATION) { return over((float2)(w, 0), complex_sin(x, y)); }

static float2 variation_cot(VARIATION) { return w * over(complex_cos(x, y), complex_sin(x, y)); }

static float2 variation_sinh(VARIATION) { return w * complex_sin(y, x).yx; }

static float2 variation_cosh(VARIATION) { return w * complex_cos(y, -x); }

static float2 variation_tanh(VARIATION) { return w * over(complex_sin(y, x).yx, complex_cos(y, -x)); }

static float2 variation_sech(VARIATION) { return over((float2)(w, 0), complex_cos(y, -x)); }

static float2 variation_csch(VARIATION) { return over((float2)(w, 0), complex_sin(y, x).yx); }

static float2 variation_coth(VARIATION) {
    // This is the conjugate of the function, as flam3 has it.
    return w * over(complex_cos(y, -x), complex_sin(y, x).yx) * (float2)(1, -1);
}

static float2 variation_auger(VARIATION, float freq /* 1 */, float weight /* 0.5 */, float sym /* 0 */, float scale /* 1 */) {
    return w * (Z + weight * (scale / 2 + fabs(Z)) * (float2)(sym * sin(freq * y), sin(freq * x)));
}

static float2 variation_flux(VARIATION, float spread /* 0 */) {
    return w * (2 + spread) * sqrt(hypot(x + w, y) / hypot(x - w, y)) * at_angle((atan2(y, x - w) - atan2(y, x + w)) / 2);
}

static float2 variation_mobius(VARIATION, float re_a /* 0 */, float im_a /* 0 */, float re_b /* 0 */, float im_b /* 0 */, float re_c /* 0 */, float im_c /* 0 */, float re_d /* 0 */, float im_d /* 0 */) {
    return w * over(times((float2)(re_a, im_a), Z) + (float2)(re_b, im_b), times((float2)(re_c, im_c), Z) + (float2)(re_d, im_d));
}
