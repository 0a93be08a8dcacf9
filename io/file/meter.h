/* Input bytes, for a progress display on another thread. Many transfers may add to one meter. */
#ifndef GC_METER_H
#define GC_METER_H

#include <stdatomic.h>
#include <stdint.h>

struct gc_meter {
    _Atomic uint64_t done;
    _Atomic uint64_t total; /* of the inputs whose size is known */
};

#endif
