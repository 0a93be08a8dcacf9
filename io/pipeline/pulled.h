/* A transfer with no output, whose result the caller reads. Workers transform the chunks ahead. */
#ifndef GC_PULLED_H
#define GC_PULLED_H

#include "io/pipeline/transfer.h"

/* The transfer's key must not be chained. End it with gc_source_destroy(). */
GC_CHECKED gc_status gc_transfer_as_source(struct gc_source **source,
                                           const struct gc_transfer *transfer);

#endif
