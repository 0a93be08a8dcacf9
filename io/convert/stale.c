#include "io/convert/stale.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "io/format/sshsig/sshsig.h"
#include "io/format/sshsig/sums.h"

/* Without memory to remember it, a signature is only named more than once. */
static bool is_new(struct gc_stale *stale, struct gc_id id)
{
    pthread_mutex_lock(&stale->lock);
    bool seen = gc_set_has(&stale->seen, id);
    gc_status ignored = seen ? GC_OK : gc_set_add(&stale->seen, id);
    (void)ignored;
    pthread_mutex_unlock(&stale->lock);
    return !seen;
}

/* Looks for the signature of the file that the first `length` bytes of `path` and `leaf` name. */
static void look_for(struct gc_stale *stale, const char *path, size_t length, const char *leaf)
{
    char signature[PATH_MAX + sizeof GC_SUMS_NAME GC_SSHSIG_SUFFIX];
    struct stat file;

    snprintf(signature, sizeof signature, "%.*s%s" GC_SSHSIG_SUFFIX, (int)length, path, leaf);
    if (stat(signature, &file) == 0 && is_new(stale, gc_id_of_file(&file)))
        stale->found(signature);
}

static void search_along(struct gc_stale *stale, const char *path)
{
    look_for(stale, path, strlen(path), "");
    for (const char *slash = path + strlen(path);
         (slash = memrchr(path, '/', (size_t)(slash - path)));) {
        size_t length = (size_t)(slash + 1 - path);
        struct gc_id directory;

        if (gc_id_of_name(&directory, path, length) == GC_OK && !is_new(stale, directory))
            return;
        look_for(stale, path, length, GC_SUMS_NAME);
    }
}

/* The real path adds what lies above a relative path, and around the target of a link. */
void gc_stale_search(struct gc_stale *stale, const char *path)
{
    char real[PATH_MAX];

    search_along(stale, path);
    if (realpath(path, real))
        search_along(stale, real);
}

void gc_stale_release(struct gc_stale *stale)
{
    gc_set_clear(&stale->seen);
}
