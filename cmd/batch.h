/* -outdir: the session's steps for one file, run for many at once. */
#ifndef GC_BATCH_H
#define GC_BATCH_H

#include "cmd/session.h"

/* Checks the flags of GC_BATCH_GROUP against the others, and gives the session its paths. */
GC_CHECKED gc_status gc_batch_configure(struct gc_session *session,
                                        const struct gc_arguments *arguments);

/* For gc_session_run(), after begin(). It reports each file that fails, and returns a summary. */
GC_CHECKED gc_status gc_batch_run(struct gc_session *session);

#endif
