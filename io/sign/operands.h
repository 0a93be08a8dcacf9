/* The paths that are to be signed or verified. In order: open; add each path; run; close. */
#ifndef GC_OPERANDS_H
#define GC_OPERANDS_H

#include "io/sign/files.h"

/* Must not be moved once open. */
struct gc_operands {
    struct gc_signing *run;
    struct gc_walk *walk;
    struct gc_files files, directories;
};

/* Close them either way. */
GC_CHECKED gc_status gc_operands_open(struct gc_operands *operands, struct gc_signing *run);
void gc_operands_close(struct gc_operands *operands);

/* A link to a file is followed if the user `named` it. */
GC_CHECKED gc_status gc_operands_add(struct gc_operands *operands, const char *path, bool named);

/* Takes the files through the run's steps, and then the directories. */
GC_CHECKED gc_status gc_operands_run(struct gc_operands *operands);

#endif
