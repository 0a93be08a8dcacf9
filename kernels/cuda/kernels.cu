/* Compiled once for each cipher and table layout: the shared kernels, in CUDA's terms. */
#include "kernels/cuda/macros.cuh"

#include GC_CIPHER_SOURCE

#define GC_THREADS GC_GROUP_SIZE

/* Keys do not come as arguments, which would pass through driver memory that we cannot wipe. */
#if GC_KEY_WORDS <= GC_REGISTER_KEY_WORDS && !defined(GC_SHORT_OF_REGISTERS)
#define GC_HOLD_KEYS(name, schedule)       \
    gc_u32 name[GC_KEY_WORDS];             \
    GC_UNROLL                              \
    for (int i = 0; i < GC_KEY_WORDS; i++) \
    name[i] = (schedule)->keys[i]
#define GC_DROP_KEYS() (void)0
#else
GC_DEVICE gc_keys fill_keys(const struct gc_schedule *schedule)
{
    __shared__ __align__(16) gc_u32 keys[GC_KEY_WORDS];
    for (gc_u32 i = GC_THREAD; i < GC_KEY_WORDS; i += GC_THREADS)
        keys[i] = schedule ? schedule->keys[i] : 0;
    return keys;
}
#define GC_HOLD_KEYS(name, schedule) gc_keys name = fill_keys(schedule)
#define GC_DROP_KEYS() fill_keys(0)
#endif

/* A cipher without tables needs one layout only. */
#if GC_USES_TABLES || GC_COPIES == GC_NARROW_COPIES
#include "kernels/modes/kernels.h"
#else
#define GC_EACH_KERNEL(X)
#endif

extern "C" const void *MODULE(enum gc_kernel kernel)
{
#define FIND(name)                  \
    if (kernel == GC_KERNEL_##name) \
        return (const void *)GC_PASTE(MODULE, _##name);
    GC_EACH_KERNEL(FIND)
    (void)kernel;
    return NULL;
}
