#include "cmd/age/screen.h"

#include <stdlib.h>
#include <string.h>

#include "pinned/secret.h"

#define ADVICE "name a file with -o, or show it anyway with -o -"

enum { LIMIT = 64 << 20 };

struct screen {
    struct gc_sink sink;
    bool text_only;
    size_t size;
    uint8_t bytes[LIMIT]; /* only the pages that are used take memory */
};

/* C0, DEL, or C1 in UTF-8. */
static bool is_control(const uint8_t *bytes, size_t at)
{
    if (bytes[at] < ' ')
        return bytes[at] != '\t' && bytes[at] != '\r' && bytes[at] != '\n';
    return bytes[at] == 0x7f || (at > 0 && bytes[at - 1] == 0xc2 && (bytes[at] & 0xe0) == 0x80);
}

static gc_status hold(struct gc_sink *sink, const uint8_t *bytes, size_t size)
{
    struct screen *screen = (struct screen *)sink;

    if (size > LIMIT - screen->size)
        return gc_fail(GC_ERR_ARGUMENT, "more than %d MiB is not written to a terminal; " ADVICE,
                       LIMIT >> 20);
    memcpy(screen->bytes + screen->size, bytes, size);
    screen->size += size;
    for (size_t at = screen->size - size; screen->text_only && at < screen->size; at++)
        if (is_control(screen->bytes, at))
            return gc_fail(GC_ERR_ARGUMENT, "binary output is not written to a terminal; " ADVICE);
    return GC_OK;
}

static gc_status show(struct gc_sink *sink)
{
    const struct screen *screen = (struct screen *)sink;

    return sink->below->write(sink->below, screen->bytes, screen->size);
}

static void destroy(struct gc_sink *sink)
{
    struct screen *screen = (struct screen *)sink;

    gc_wipe(screen->bytes, screen->size);
    free(screen);
}

static gc_status push(struct gc_sink **top, bool text_only)
{
    struct screen *screen = calloc(1, sizeof *screen);

    if (!screen)
        return gc_fail_memory();
    screen->sink = (struct gc_sink){.write = hold, .finish = show, .destroy = destroy};
    screen->text_only = text_only;
    gc_sink_push(top, &screen->sink);
    return GC_OK;
}

gc_status gc_screen_push(struct gc_sink **top)
{
    return push(top, false);
}

gc_status gc_screen_push_for_text(struct gc_sink **top)
{
    return push(top, true);
}
