/* The macros that modes/kernels.h lists, in OpenCL's terms. */
#include "kernels/ciphers/tables.h"

#define GC_KERNEL(name) \
    __kernel __attribute__((reqd_work_group_size(GC_THREADS, 1, 1))) void gc_##name
#define GC_RESTRICT restrict
#define GC_THREAD ((gc_u32)get_local_id(0))
#define GC_GROUP ((gc_u32)get_group_id(0))
#define GC_GROUPS ((gc_u32)get_num_groups(0))
#define GC_BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define GC_ATOMIC_ADD atomic_add
#define GC_ATOMIC_MAX atomic_max
#define GC_ATOMIC_OR atomic_or
#define GC_LEADING_ZEROS clz
#define GC_PREFETCH(address) prefetch((__global const uchar *)(address), 1)
#define GC_SHARED __local
#define GC_TABLE_MEMORY(name) \
    __local gc_u32 name[GC_USES_TABLES ? GC_TABLES_SIZE(GC_COPIES) / 4 : 1]
#define GC_HOLD_KEYS(name, schedule) gc_keys name = (schedule)->keys
#define GC_DROP_KEYS() (void)0
