/* What the parts of a session share. Each file calls only those that stand before it here. */
#ifndef GC_SESSION_STEPS_H
#define GC_SESSION_STEPS_H

#include "cmd/run/session.h"

/* common.c */

/* Guards the password's file, and calls the method's begin(). */
GC_CHECKED gc_status gc_session_begin(struct gc_session *session);

/* The lines of -v. `pipeline` may be NULL. */
void gc_session_report(struct gc_session *session, const char *pipeline, uint64_t bytes_read,
                       uint64_t bytes_written);

/* file.c */

/*
 * The steps for one file, which may run for many at once. The input is opened before the first;
 * the output, unless the session discards, before the second. The last two hand `status` on.
 */
GC_CHECKED gc_status gc_file_prepare(struct gc_session *session, struct gc_file *file);
GC_CHECKED gc_status gc_file_write(struct gc_session *session, struct gc_file *file);
GC_CHECKED gc_status gc_file_commit(struct gc_session *session, struct gc_file *file);
GC_CHECKED gc_status gc_file_advise(struct gc_session *session, struct gc_file *file,
                                    gc_status status);
GC_CHECKED gc_status gc_file_release(struct gc_file *file, gc_status status);

/* single.c */

GC_CHECKED gc_status gc_session_run_single(struct gc_session *session);

/* batch.c */

/* Reports each file that fails, and returns a summary. */
GC_CHECKED gc_status gc_session_run_batch(struct gc_session *session);

#endif
