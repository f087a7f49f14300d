// Noise for users' kernels: `gradient_noise` and `curl_noise`, as docs/custom.md describes them.
#include "lib/noise.cl"
