/* The functions of libarchive that we use: archive_read_new() is gc_la.read_new(). */
#ifndef GC_ARCHIVE_API_H
#define GC_ARCHIVE_API_H

#include <archive.h>
#include <archive_entry.h>

#include "kernels/base/status.h"

/* clang-format off */
#define GC_LIBARCHIVE_FUNCTIONS(X) \
    X(error_string) X(filter_bytes) \
    X(read_new) X(read_free) X(read_support_format_tar) X(read_open2) X(read_next_header) \
    X(read_data_skip) \
    X(write_new) X(write_free) X(write_set_format_pax) X(write_set_format_option) \
    X(write_set_bytes_per_block) X(write_open) X(write_header) X(write_data) \
    X(entry_new) X(entry_free) \
    X(entry_pathname) X(entry_hardlink) X(entry_symlink) X(entry_uname) X(entry_gname) \
    X(entry_mode) X(entry_uid) X(entry_gid) X(entry_size) X(entry_rdev) X(entry_mtime) \
    X(entry_mtime_nsec) \
    X(entry_copy_pathname) X(entry_copy_hardlink) X(entry_copy_symlink) X(entry_copy_uname) \
    X(entry_copy_gname) X(entry_set_mode) X(entry_set_uid) X(entry_set_gid) X(entry_set_size) \
    X(entry_set_rdev) X(entry_set_mtime) \
    X(entry_acl_add_entry) X(entry_acl_reset) X(entry_acl_next) \
    X(entry_xattr_add_entry) X(entry_xattr_reset) X(entry_xattr_next) \
    X(entry_sparse_add_entry) X(entry_sparse_reset) X(entry_sparse_next)
/* clang-format on */

struct gc_libarchive_api {
#define GC_DECLARE(name) __typeof__(archive_##name) *(name);
    GC_LIBARCHIVE_FUNCTIONS(GC_DECLARE)
#undef GC_DECLARE
    __typeof__(archive_errno) *error_number;
};

extern struct gc_libarchive_api gc_la;

/* Must succeed before gc_la is used. */
GC_CHECKED gc_status gc_libarchive_load(void);

/* Why the last call failed. Never NULL. */
const char *gc_libarchive_failure(struct archive *archive);

#endif
