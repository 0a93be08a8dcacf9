/* Lists, checks or restores an archive, or those of its members that are chosen. */
#ifndef GC_UNPACK_H
#define GC_UNPACK_H

#include "io/archive/restore.h"

struct gc_unpack_options {
    /* Each chooses the member of that name and all below it. None chooses everything. */
    const char *const *names;
    size_t name_count;
    bool numeric_owners;

    /* If set, it is given each chosen member, and nothing is restored. */
    gc_status (*list)(void *context, const struct gc_member *member);
    void *context;

    struct gc_restore_options restore;
};

/*
 * A member that fails, and a name that chooses none, are reported and counted, and the rest go on.
 * With options that audit, it checks the whole archive instead.
 */
GC_CHECKED gc_status gc_unpack(struct gc_decompressor_options stored,
                               const struct gc_unpack_options *options,
                               struct gc_restore_counts *counts);

#endif
