// Where the painted points lie, in space and along the palette, from a sample of them.

// Each item ranks one coordinate of one sample. Those that come a hundredth of the way in from
// either end are written to `ends`: the four low ones, then the four high. Hidden points are NaN.
kernel void sample_percentiles(global const float *samples, uint count, global float *ends) {
    const uint me = get_global_id(0), column = me % 4;
    if (me >= 4 * count) return;
    const float mine = samples[me];
    uint rank = 0, shown = 0;
    for (uint other = column; other < 4 * count; other += 4) {
        shown += samples[other] == samples[other];
        rank += samples[other] < mine || (samples[other] == mine && other < me);
    }
    const bool is_shown = mine == mine;
    if (shown == 0 ? me < 4 : is_shown && rank == shown / 100) ends[column] = mine;
    if (shown == 0 ? me < 4 : is_shown && rank == shown - 1 - shown / 100) ends[4 + column] = mine;
}
