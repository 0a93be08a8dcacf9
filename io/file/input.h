/* A file, pipe or device being read. */
#ifndef GC_INPUT_H
#define GC_INPUT_H

#include <stdbool.h>
#include <stdio.h>
#include <sys/stat.h>

#include "io/file/stream.h"

/* Must not be moved once open. Closing a zeroed one is harmless. */
struct gc_input {
    struct gc_source file;
    struct gc_source *source; /* read from this; a filter stacks itself on it */
    const char *name;
    int fd; /* -1 for gc_input_zeros() */
    struct stat stat;

    /* private to input.c */
    bool sized, ended;
    uint64_t size, position; /* the descriptor's, which is past any peeked bytes */
    FILE *stdio;
    int stdio_error; /* an errno that followed a partial read, not yet reported */
    int cancel_fd;   /* -1 where a read never waits */
};

/* NULL or "-" is standard input, from its current offset. `path` must outlive the input. */
GC_CHECKED gc_status gc_input_open(struct gc_input *input, const char *path);

/* For a library: "-" is a file name, and /dev/fd/N may be any open descriptor. */
GC_CHECKED gc_status gc_input_open_plain_path(struct gc_input *input, const char *path);

/* Reads from a descriptor, which the input owns from now on, even after a failure. */
GC_CHECKED gc_status gc_input_adopt(struct gc_input *input, int fd, const char *name);

/* A seekable input of `size` zero bytes, which a stream cipher turns into its keystream. */
void gc_input_zeros(struct gc_input *input, uint64_t size);

void gc_input_close(struct gc_input *input);

/* Reads through fread(), unbuffered, from now on. */
GC_CHECKED gc_status gc_input_use_stdio(struct gc_input *input);

/* Whether a read would now wait for the pipe's writer. */
bool gc_input_is_idle(const struct gc_input *input);

/* From any thread: makes a read that waits on a pipe or terminal fail, now or later. */
void gc_input_cancel(struct gc_input *input);

/* Whether the size is known and no filter is stacked. The calls below need that. */
bool gc_input_is_seekable(const struct gc_input *input);

/* Whether it has holes on tmpfs, which fills each one that a mapping reads. */
bool gc_input_grows_when_mapped(const struct gc_input *input);

/*
 * The file offset of the next unread byte, and the number of bytes from there to the end. The first
 * takes any input, and on a pipe counts the bytes used so far.
 */
uint64_t gc_input_position(const struct gc_input *input);
uint64_t gc_input_remaining(const struct gc_input *input);

/* A position past the end is the end. */
GC_CHECKED gc_status gc_input_seek(struct gc_input *input, uint64_t position);

/* Reads exactly `size` bytes at a file offset, without moving. */
GC_CHECKED gc_status gc_input_read_at(const struct gc_input *input, uint8_t *buffer, size_t size,
                                      uint64_t position);

/* Fails if a regular file's size is no longer what it was when opened. Takes any input. */
GC_CHECKED gc_status gc_input_check_size(const struct gc_input *input);

#endif
