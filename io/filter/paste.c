#include "io/filter/paste.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "kernels/base/numbers.h"
#include "pinned/secret.h"

#define END_MARK "-----END"

enum { PASTE_LIMIT = 64 << 20 };

struct paste {
    struct gc_source source;
    bool complete;
    size_t size, given;
    uint8_t text[PASTE_LIMIT]; /* only the pages that are used take memory */
};

/* One byte at a time, so that whatever is typed after the END line stays in the terminal. */
static gc_status take_in(struct paste *paste)
{
    for (size_t line = 0, got; paste->size < PASTE_LIMIT;) {
        gc_status status =
            gc_source_read_some(paste->source.below, paste->text + paste->size, 1, &got);
        if (status != GC_OK || got == 0)
            return status;
        if (paste->text[paste->size++] != '\n')
            continue;
        if (memmem(paste->text + line, paste->size - line, END_MARK, strlen(END_MARK)))
            return GC_OK;
        line = paste->size;
    }
    return gc_fail(GC_ERR_FORMAT, "%s: a terminal may give at most %d MiB; use a file or a pipe",
                   paste->source.name, PASTE_LIMIT >> 20);
}

static gc_status paste_read(struct gc_source *source, uint8_t *buffer, size_t size, size_t *got)
{
    struct paste *paste = (struct paste *)source;

    *got = 0;
    gc_status status = paste->complete ? GC_OK : take_in(paste);
    if (status != GC_OK)
        return status;
    paste->complete = true;
    *got = gc_min(size, paste->size - paste->given);
    memcpy(buffer, paste->text + paste->given, *got);
    paste->given += *got;
    return GC_OK;
}

static void paste_destroy(struct gc_source *source)
{
    struct paste *paste = (struct paste *)source;

    gc_wipe(paste->text, paste->size);
    free(paste);
}

gc_status gc_paste_push(struct gc_input *input)
{
    if (!S_ISCHR(input->stat.st_mode) || !isatty(input->fd))
        return GC_OK;

    struct paste *paste = calloc(1, sizeof *paste);
    if (!paste)
        return gc_fail_memory();
    paste->source = (struct gc_source){.read = paste_read, .destroy = paste_destroy};
    gc_source_push(&input->source, &paste->source);
    return GC_OK;
}
