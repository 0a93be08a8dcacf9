/* Makes a tar of files and trees, and its index. In order: create; add each path; finish; destroy.
 */
#ifndef GC_PACK_H
#define GC_PACK_H

#include "io/archive/reports.h"
#include "io/filter/zstd/compressor.h"
#include "io/tree/walk.h"

struct gc_pack_options {
    struct gc_compressor_options compression;
    struct gc_walk_rules rules;
    bool numeric_owners;

    /* These two are left out. But if the second holds data that would be lost, it is a failure. */
    struct gc_id archive, replaced;
    bool replaces_data;

    /* What cannot be read is a warning. Otherwise it is a failure, and so is finishing. */
    bool ignores_failed_reads;
    struct gc_archive_reports reports;
};

struct gc_pack_counts {
    uint64_t packed;
    _Atomic uint64_t unread;
};

struct gc_packer;

/* Destroy it either way. */
GC_CHECKED gc_status gc_packer_create(struct gc_packer **packer,
                                      const struct gc_pack_options *options,
                                      struct gc_pack_counts *counts);
void gc_packer_destroy(struct gc_packer *packer);

/* An entry of any type, or a directory and all below it. */
GC_CHECKED gc_status gc_packer_add(struct gc_packer *packer, const char *path);

GC_CHECKED gc_status gc_packer_finish(struct gc_packer *packer);

#endif
