/*
 * Puts one member in an open directory, whole and with its attributes, or not at all. No function
 * follows a link. An entry that is in the way gives a failure whose gc_take_errno() is EEXIST.
 */
#ifndef GC_PLACE_H
#define GC_PLACE_H

#include <stdatomic.h>

#include "io/archive/member.h"
#include "io/archive/reports.h"
#include "io/file/output.h"

/* What the members of one run share. */
struct gc_place_rules {
    struct gc_output_options output;
    bool sets_owners;
    bool is_privileged; /* restores devices, set-ID bits and file capabilities */
    struct gc_archive_reports reports;
    _Atomic uint64_t bytes_written;
    atomic_uint warned; /* the kinds of attribute that the file system has refused so far */
};

struct gc_place {
    struct gc_place_rules *rules;
    const struct gc_member *member;
    int directory;
    const char *leaf;
    bool replaces; /* anything but a directory or a guarded file */
};

/* Fails if there is an entry that may not be replaced. The functions below do this first. */
GC_CHECKED gc_status gc_place_examine(const struct gc_place *place, bool *exists);

/* A file is opened, written and committed. Release the output either way. */
GC_CHECKED gc_status gc_place_open_file(const struct gc_place *place, struct gc_output *output);
GC_CHECKED gc_status gc_place_commit_file(const struct gc_place *place, struct gc_output *output);

/* A symbolic link, a FIFO or a device. */
GC_CHECKED gc_status gc_place_node(const struct gc_place *place);

/* Another name for the entry `leaf` of `directory`, which keeps its attributes. */
GC_CHECKED gc_status gc_place_hard_link(const struct gc_place *place, int directory,
                                        const char *leaf);

/* Removes the entry that is in the way of a directory. */
GC_CHECKED gc_status gc_place_clear(const struct gc_place *place);

/* Gives the member's attributes to `directory` itself. */
GC_CHECKED gc_status gc_place_finish_directory(const struct gc_place *place);

#define gc_fail_to_restore(member) gc_fail_errno("cannot restore %s", (member)->name)

#endif
