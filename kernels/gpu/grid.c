/* Fitting a kernel to a device: its tables to local memory, and its groups to the compute units. */
#include "kernels/base/numbers.h"
#include "kernels/gpu/gpu.h"

/* A multiple of the usual resident groups per unit (1, 2, 3, 4, 6, 8), so the last wave is full. */
enum { GROUPS_PER_UNIT = 24 };

/* The most local memory that a kernel adds to them: GHASH's table, and a few words for each warp.
 */
#define BESIDE_WIDE_TABLES (33 * GC_KIB)

unsigned gc_gpu_copies(size_t local_memory, const struct gc_engine_config *config)
{
    if (config->local_memory)
        local_memory = gc_min(local_memory, config->local_memory);
    if (local_memory >= GC_TABLES_SIZE(GC_WIDE_COPIES) + BESIDE_WIDE_TABLES)
        return GC_WIDE_COPIES;
    unsigned copies = GC_NARROW_COPIES;
    while (copies > 0 && GC_TABLES_SIZE(copies) >= local_memory) /* compilers keep a few bytes */
        copies /= 2;
    return copies;
}

unsigned gc_gpu_groups(const struct gc_gpu *gpu, const struct gc_gpu_kernel *kernel,
                       uint64_t shares)
{
    if (gpu->fixed_grid)
        return gpu->compute_units;
    bool fills_unit = kernel->table_size == GC_TABLES_SIZE(GC_WIDE_COPIES);
    return gc_min(gc_max(shares, 1), gpu->compute_units * (fills_unit ? 1 : GROUPS_PER_UNIT));
}
