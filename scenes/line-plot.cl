// Many series in one plot. In each column of the screen a series is the span from its lowest value there
// to its highest, so no spike is lost however many samples share the column. NaN leaves a gap.
#include "motes/random.cl"

// Random walks round a few waves, with some spikes and gaps, in any series that no file has filled.
kernel void start(global float *samples, int width, uint seed) {
    const uint series = get_global_id(1);
    global float *sample = samples + (size_t)series * width + get_global_id(0);
    if (*sample != 3e38f) return;
    const float t = (float)get_global_id(0) / width, family = series % 3;
    float value = (1.1f - 0.3f * family) * sin((9 + 5 * family) * t + 2 * family) + 1.3f * (family - 1) * t;
    for (int octave = 0; octave < 8; octave += 2) {
        const float4 chance = uniform4(seed, series, octave);
        const float2 terms = chance.xy * native_sin(2 * M_PI_F * (chance.zw + t * (float2)(1, 2.1f) * (1 + chance.wz) * (1 << octave)));
        value += (0.12f + 0.4f * t) * (terms.x + 0.55f * terms.y) / (1 + octave * octave * 0.6f);
    }
    const float4 chance = uniform4(seed, series, 8);
    if (chance.x < 0.02f && get_global_id(0) == (int)(chance.y * width)) value += 4 * chance.z - 2;
    *sample = series % 3 == 1 && fabs(t - 0.62f) < 0.025f ? NAN : value;
}

// The samples from the left edge of a column to its right edge, counted from the first.
float2 column_edges(int column, int screen_width, int screen_height, int width, float3 camera, float3 target, float field_of_view) {
    const float column_width = 2 * distance(camera, target) * tan(radians(field_of_view) / 2) / screen_height;
    return (target.x + ((float2)(column, column + 1) - 0.5f * screen_width) * column_width) * (width - 1);
}

// The line between samples. Beside a gap it is NaN.
float value_at(global const float *series, float place) {
    const int k = place;
    return place == k ? series[k] : series[k] + (place - k) * (series[k + 1] - series[k]);
}

float2 widened(float2 span, float value) { return (float2)(value < span.x ? value : span.x, value > span.y ? value : span.y); }

// The lowest and the highest that a series reaches in a column. If it is not there, they are the wrong way round.
float2 span_of(global const float *series, int width, float2 edges) {
    float2 span = (float2)(INFINITY, -INFINITY);
    if (edges.y < 0 || edges.x > width - 1) return span;
    const float from = edges.x > 0 ? edges.x : 0, to = edges.y < width - 1 ? edges.y : width - 1;
    for (int k = (int)from + 1; k <= to; k++) span = widened(span, series[k]);
    return widened(widened(span, value_at(series, from)), value_at(series, to));
}

// Floats as integers in the same order, for the atomic minimum and maximum. It is its own inverse.
int ordered(int bits) { return bits < 0 ? bits ^ INT_MAX : bits; }

kernel void draw_nothing(global int *crossings, global int2 *extremes, int screen_width) {
    crossings[get_global_id(1) * screen_width + get_global_id(0)] = 0;
    if (get_global_id(1) == 0) extremes[get_global_id(0)] = (int2)(as_int(INFINITY), ordered(as_int(-INFINITY)));
}

// An item takes one column of a share of the series.
#define VIEW int screen_width, int screen_height, int width, int height, float3 camera, float3 target, float field_of_view
#define EDGES column_edges(get_global_id(0), screen_width, screen_height, width, camera, target, field_of_view)
#define FOR_MY_SERIES(s) for (size_t s = get_global_id(1); s < height; s += get_global_size(1))

kernel void draw_extremes(global int2 *extremes, global const float *samples, VIEW) {
    const float2 edges = EDGES;
    float2 all = (float2)(INFINITY, -INFINITY);
    FOR_MY_SERIES(s) {
        const float2 span = span_of(samples + s * width, width, edges);
        if (span.x <= span.y) all = widened(widened(all, span.x), span.y);
    }
    global int *own = (global int *)(extremes + get_global_id(0));
    if (all.x <= all.y) atomic_min(own, ordered(as_int(all.x))), atomic_max(own + 1, ordered(as_int(all.y)));
}

// The values at the screen's bottom and top, which leave a margin round all that is in view.
kernel void draw_range(global float2 *range, global const int2 *extremes, int screen_width) {
    int2 all = extremes[0];
    for (int x = 1; x < screen_width; x++) all = (int2)(min(all.x, extremes[x].x), max(all.y, extremes[x].y));
    const float low = as_float(ordered(all.x)), high = as_float(ordered(all.y));
    const float margin = high > low ? 0.04f * (high - low) : fmax(fabs(low), 1.0f);
    *range = low <= high ? (float2)(low - margin, high + margin) : (float2)(0, 1);
}

// A span adds 1 at its lowest pixel and takes 1 away above its highest, whatever its length.
kernel void draw_series(global int *crossings, global const float *samples, global const float2 *range, VIEW) {
    const float2 edges = EDGES;
    FOR_MY_SERIES(s) {
        const float2 span = span_of(samples + s * width, width, edges);
        if (!(span.x <= span.y)) continue;
        const float2 rows = (span - range->x) * (screen_height / (range->y - range->x));
        if (rows.x >= 0 && rows.x < screen_height) atomic_inc(crossings + (int)rows.x * screen_width + get_global_id(0));
        if (rows.y >= 0 && rows.y + 1 < screen_height) atomic_dec(crossings + ((int)rows.y + 1) * screen_width + get_global_id(0));
    }
}

// Summing up a column gives the number of series in each pixel. One is enough to show.
kernel void draw_picture(global uchar4 *picture, global int *crossings, int screen_width, int screen_height, int height) {
    if (get_global_id(1) > 0) return;
    const float usual = 2 + 8.0f * height / screen_height;
    for (int k = get_global_id(0), count = 0; k < screen_width * screen_height; k += screen_width) {
        crossings[k] = count += crossings[k];
        const float t = count / (count + usual);
        const float3 color = count > 0 ? (float3)(25 + 380 * t * t * t, 70 + 230 * t, 150 + 330 * t * (1 - 1.15f * t)) : (float3)(14, 17, 28);
        picture[k] = (uchar4)(convert_uchar3_sat(color), (uchar)255);
    }
}
