// Compilers for CPUs take hours over many barriers in nested loops, or get them wrong. So where a CPU runs the
// kernels that are shaped for GPUs, the host sets ONE_ITEM, and the first item of each group works alone.
// This comes before any other file.
#if ONE_ITEM
#undef GROUP
#define GROUP 1
#define GROUP_OR_ITEM_KERNEL kernel
#else
#define GROUP_OR_ITEM_KERNEL GROUP_KERNEL
#endif
