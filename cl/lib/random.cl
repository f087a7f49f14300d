// Counter-based random numbers: Philox4x32-10 (Salmon, Moraes, Dror and Shaw, SC11).
// The result depends only on the counter and the seed, so nothing needs storing.

static inline uint4 random_bits(uint4 counter, uint2 seed) {
    for (int round = 0; round < 10; round++) {
        const ulong a = (ulong)0xD2511F53u * counter.x;
        const ulong b = (ulong)0xCD9E8D57u * counter.z;
        counter = (uint4)((uint)(b >> 32) ^ counter.y ^ seed.x, (uint)b,
                          (uint)(a >> 32) ^ counter.w ^ seed.y, (uint)a);
        seed += (uint2)(0x9E3779B9u, 0xBB67AE85u);
    }
    return counter;
}

// Four numbers, uniform between 0 and 1 and never equal to either.
static inline float4 random_uniform(uint4 counter, uint2 seed) {
    return (convert_float4(random_bits(counter, seed) >> 9) + 0.5f) * 0x1p-23f;
}
