// The counts that a particle store keeps on the device. Its living particles are the first `live` of
// each array, and kernels leave the rest alone.

typedef struct {
    uint live;
    uint next_id;   // for the next particle to be born
    uint overflow;  // how many have found no room
} Population;
