/*
 * Restores the members of an untrusted archive below a directory, with the result that restoring
 * them one by one would have. One thread calls these functions.
 *
 * A path is opened a part at a time and through no link, so nothing is written elsewhere. A hard
 * link is made only to an entry that this run has written.
 */
#ifndef GC_RESTORE_H
#define GC_RESTORE_H

#include "io/archive/member.h"
#include "io/archive/owners.h"
#include "io/archive/reports.h"
#include "io/filter/zstd/decompressor.h"
#include "io/tree/set.h"

/* What becomes of an entry that was there before the run. A directory is always filled. */
enum gc_conflict { GC_CONFLICT_FAIL, GC_CONFLICT_SKIP, GC_CONFLICT_OVERWRITE };

struct gc_restore_options {
    const char *directory; /* made if it is missing */
    enum gc_conflict conflict;
    bool is_privileged; /* restores devices, set-ID bits and file capabilities */
    struct gc_output_options output;
    struct gc_archive_reports reports;
};

struct gc_restore_counts {
    _Atomic uint64_t restored, failed, bytes_written;
    _Atomic uint64_t kept; /* these are among the failed, unless they are skipped */
};

struct gc_restorer;

/*
 * A directory that is made only to hold a member has at most the mode that `parent_modes` gives for
 * the digest of its path, if any. All the arguments must outlive the restorer. Close it either way.
 */
GC_CHECKED gc_status gc_restorer_open(struct gc_restorer **restorer,
                                      const struct gc_restore_options *options,
                                      struct gc_decompressor *from, struct gc_owners *owners,
                                      const struct gc_set *parent_modes,
                                      struct gc_restore_counts *counts);

/*
 * Restores a member at whose data the decompressor stands. A member that fails is reported and
 * counted, so this fails only if the run cannot go on. *is_orphan is set for a hard link whose
 * target this run has not written; the caller may add the target under the link's name.
 */
GC_CHECKED gc_status gc_restorer_add(struct gc_restorer *restorer, const struct gc_member *member,
                                     bool *is_orphan);

/* Whether an orphan is still the last member of its name. */
GC_CHECKED gc_status gc_restorer_awaits(struct gc_restorer *restorer,
                                        const struct gc_member *orphan, bool *awaits);

/* Completes what has been added, and frees the restorer. Returns `status` if that is a failure. */
GC_CHECKED gc_status gc_restorer_close(struct gc_restorer *restorer, gc_status status);

#endif
