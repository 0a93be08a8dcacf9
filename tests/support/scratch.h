/* Files for the C tests. */
#ifndef GC_TESTS_SCRATCH_H
#define GC_TESTS_SCRATCH_H

#include "io/pipeline/transfer.h"

/* Moves to an empty folder, which is removed at exit. */
void scratch_enter(void);

void scratch_write(const char *name, const void *bytes, size_t size);

/* Whether the file holds exactly these bytes. */
bool scratch_holds(const char *name, const void *bytes, size_t size);

/* Runs a transfer between files, past `header_size` bytes that it copies, and commits. */
gc_status scratch_transfer(struct gc_transfer transfer, const char *from, const char *to,
                           size_t header_size);

#endif
