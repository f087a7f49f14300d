// Noise for users' kernels: `gradient_noise` and `curl_noise`, as docs/reference/kernels.md describes them.
#include "lib/noise.cl"
