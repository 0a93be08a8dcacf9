/* An archive's members on standard output, as tar lists them. Names are escaped on a terminal. */
#ifndef GC_LISTING_H
#define GC_LISTING_H

#include "io/archive/member.h"

struct gc_listing {
    bool is_long, numeric_owners, escapes;
    int width; /* of the owner and the size together; it only grows */
};

void gc_listing_init(struct gc_listing *listing, bool is_long, bool numeric_owners);

/* `context` is the listing. */
GC_CHECKED gc_status gc_listing_print(void *context, const struct gc_member *member);

#endif
