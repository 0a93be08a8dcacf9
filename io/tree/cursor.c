#include "io/tree/cursor.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

void gc_cursor_init(struct gc_cursor *cursor, int root, const struct gc_set *kept)
{
    *cursor = (struct gc_cursor){.root = root, .kept = kept, .fd = root};
}

static void move(struct gc_cursor *cursor, int fd, size_t length)
{
    if (cursor->fd != cursor->root)
        close(cursor->fd);
    cursor->fd = fd;
    cursor->length = length;
}

void gc_cursor_release(struct gc_cursor *cursor)
{
    move(cursor, cursor->root, 0);
}

static int open_part(int parent, const char *part)
{
    return TEMP_FAILURE_RETRY(openat(parent, part, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
}

/* Other threads and runs may be doing the same, and be ahead at any step. */
static bool make_part(const struct gc_cursor *cursor, const char *part)
{
    struct stat found;

    if (fstatat(cursor->fd, part, &found, AT_SYMLINK_NOFOLLOW) == 0 && S_ISLNK(found.st_mode)) {
        if (gc_set_has(cursor->kept, gc_id_of_file(&found))) {
            errno = ELOOP;
            return false;
        }
        if (unlinkat(cursor->fd, part, 0) != 0 && errno != ENOENT && errno != EISDIR)
            return false;
    }
    return TEMP_FAILURE_RETRY(mkdirat(cursor->fd, part, ACCESSPERMS)) == 0 || errno == EEXIST;
}

bool gc_cursor_enter(struct gc_cursor *cursor, const struct gc_name *name, bool create)
{
    if (cursor->length > name->leaf || memcmp(cursor->place, name->text, cursor->length) != 0)
        gc_cursor_release(cursor);

    while (cursor->length < name->leaf) {
        const char *rest = name->text + cursor->length;
        size_t length = strcspn(rest, "/");
        char *part = memcpy(cursor->place + cursor->length, rest, length);
        part[length] = '\0';

        int fd = open_part(cursor->fd, part);
        if (fd < 0 && create && (errno == ENOENT || errno == ENOTDIR) && make_part(cursor, part))
            fd = open_part(cursor->fd, part);
        if (fd < 0)
            return false;
        part[length] = '/';
        move(cursor, fd, cursor->length + length + 1);
    }
    return true;
}
