#include <unistd.h>

#include "kernels/gpu/gpu.h"

gc_status gc_gpu_claim_driver(_Atomic pid_t *user, const char *driver)
{
    pid_t first = 0, self = getpid();
    if (atomic_compare_exchange_strong(user, &first, self) || first == self)
        return GC_OK;
    return gc_fail(GC_ERR_UNAVAILABLE, "a parent process used %s before fork(), so this one cannot",
                   driver);
}
