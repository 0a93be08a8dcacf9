/* Output to a terminal, held back until it is whole, so that it does not mix with what is typed. */
#ifndef GC_AGE_SCREEN_H
#define GC_AGE_SCREEN_H

#include "io/file/stream.h"

GC_CHECKED gc_status gc_screen_push(struct gc_sink **top);

/* The same, but nothing is shown if it has a control character other than tab, CR and LF. */
GC_CHECKED gc_status gc_screen_push_for_text(struct gc_sink **top);

#endif
