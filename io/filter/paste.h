/* Armor pasted into a terminal, where no end of file follows it. */
#ifndef GC_PASTE_H
#define GC_PASTE_H

#include "io/file/input.h"

/*
 * If the input is a terminal, makes it end after a line with "-----END". The first read takes in
 * all of the paste, so that a passphrase prompt never reads a part of it. Otherwise it does
 * nothing.
 */
GC_CHECKED gc_status gc_paste_push(struct gc_input *input);

#endif
