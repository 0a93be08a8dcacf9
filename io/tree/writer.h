/*
 * The writer of trees: an output directory, and the directories below it. It knows nothing of where
 * the entries come from. A file is written with a cursor and gc_output_open_entry().
 */
#ifndef GC_TREE_WRITER_H
#define GC_TREE_WRITER_H

#include "io/file/hooks.h"
#include "io/tree/cursor.h"
#include "io/tree/set.h"

struct gc_tree_writer {
    const char *path;
    int fd; /* O_PATH */
    struct gc_id id;
    bool is_new;       /* this run made the output directory */
    bool ignores_case; /* as exFAT does; tested only where a file cannot be unnamed */
    int64_t time_step; /* the resolution of modification times, in nanoseconds */

    /* writer.c's own */
    struct gc_cursor cursor;
    struct gc_set made; /* the names of the directories that this run made */
};

/* What a directory is modelled on. */
struct gc_directory_model {
    mode_t mode;
    struct timespec modified;
    bool only_limits; /* the mode only takes permissions away, from the umask's or the old ones */
};

/* Makes the directory if it is missing. Close it either way. */
GC_CHECKED gc_status gc_tree_writer_open(struct gc_tree_writer *writer, const char *path,
                                         const struct gc_hooks *hooks);
void gc_tree_writer_close(struct gc_tree_writer *writer);

/* One thread at a time may call these three. Each sets errno when it fails. */

/*
 * Makes a directory whose parent exists, unless it is there already, and moves writer->cursor into
 * it. It replaces a symbolic link, but fails with ELOOP for one in `kept`. Anything else in the way
 * may hold data, and gives ENOTDIR.
 */
bool gc_tree_writer_make_directory(struct gc_tree_writer *writer, const struct gc_name *name,
                                   mode_t mode, const struct gc_set *kept);

/*
 * Gives the cursor's directory its mode before it is filled, with full access for the owner. One
 * that was there before the run gains no permission for its group or for others.
 */
bool gc_tree_writer_prepare_directory(struct gc_tree_writer *writer, const struct gc_name *name,
                                      const struct gc_directory_model *model);

/* Gives the cursor's directory its owner's permissions and its time, once it is filled. */
bool gc_tree_writer_finish_directory(struct gc_tree_writer *writer,
                                     const struct gc_directory_model *model);

/* Makes the whole tree durable. */
GC_CHECKED gc_status gc_tree_writer_sync(const struct gc_tree_writer *writer);

/* Whether two times are equal as far as the file system can keep them. */
bool gc_tree_writer_is_same_time(const struct gc_tree_writer *writer, struct timespec a,
                                 struct timespec b);

#endif
