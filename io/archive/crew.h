/*
 * Has workers restore small files, symbolic links and special files. They are queued in bundles,
 * which are numbered from 1 and retired in order. One thread calls these functions.
 */
#ifndef GC_CREW_H
#define GC_CREW_H

#include "io/archive/place.h"
#include "io/filter/zstd/decompressor.h"
#include "io/tree/set.h"

enum { GC_MAX_ORDER_VIEWS = 4 };

/* One member to restore, in a directory that exists. */
struct gc_order {
    struct gc_member *member; /* its name is its path; the crew frees it */
    bool replaces;
    struct gc_id id;
    size_t view_count; /* of a file's data; the crew drops them */
    struct gc_view views[GC_MAX_ORDER_VIEWS];
    bool is_done; /* the result */
};

struct gc_crew_options {
    struct gc_decompressor *from;
    struct gc_place_rules *rules;
    int root;

    void (*failed)(void *context, const struct gc_member *member,
                   gc_status status);                                  /* any thread */
    gc_status (*retired)(void *context, const struct gc_order *order); /* the caller's thread */
    void *context;
};

struct gc_crew;

GC_CHECKED gc_status gc_crew_create(struct gc_crew **crew, const struct gc_crew_options *options);

/* Every bundle must have been retired. NULL is harmless. */
void gc_crew_destroy(struct gc_crew *crew);

/* The number of the bundle that the next order joins. */
uint64_t gc_crew_open_bundle(const struct gc_crew *crew);

/* Takes the order, even if it fails. */
GC_CHECKED gc_status gc_crew_add(struct gc_crew *crew, const struct gc_order *order);

/* Retires the bundles up to that number, even after a failure. */
GC_CHECKED gc_status gc_crew_wait(struct gc_crew *crew, uint64_t number);

/* Appends an order's views to a file. */
GC_CHECKED gc_status gc_order_write(const struct gc_order *order, struct gc_output *output);

#endif
