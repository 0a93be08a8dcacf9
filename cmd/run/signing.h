/* What the commands sign and verify share. */
#ifndef GC_RUN_SIGNING_H
#define GC_RUN_SIGNING_H

#include "cmd/run/setup.h"
#include "io/sign/signing.h"

/* Over a struct gc_signing: -n. */
extern const struct gc_option gc_namespace_flags[];

/* Checks the flags and the operands, opens the engine, and completes `signing`. */
GC_CHECKED gc_status gc_run_begin_signing(struct gc_run *run, struct gc_signing *signing,
                                          const struct gc_arguments *arguments);

/* Reads a text file of keys, and guards it. Either way, *text is for gc_secret_free(). */
GC_CHECKED gc_status gc_run_read_keys(char **text, struct gc_run *run, const char *path,
                                      const char *role);

/* Takes every path through the steps, and sums up. `verb`: "signed". */
GC_CHECKED gc_status gc_run_signing(struct gc_run *run, struct gc_signing *signing,
                                    const char *verb);

#endif
