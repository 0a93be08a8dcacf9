#include "io/tree/cursor.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

void gc_cursor_init(struct gc_cursor *cursor, int root)
{
    *cursor = (struct gc_cursor){.root = root, .fd = root};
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

bool gc_cursor_enter(struct gc_cursor *cursor, const struct gc_name *name)
{
    if (cursor->length > name->leaf || memcmp(cursor->place, name->text, cursor->length) != 0)
        gc_cursor_release(cursor);

    while (cursor->length < name->leaf) {
        const char *rest = name->text + cursor->length;
        size_t length = strcspn(rest, "/");
        char *part = memcpy(cursor->place + cursor->length, rest, length);
        part[length] = '\0';

        int fd = TEMP_FAILURE_RETRY(
            openat(cursor->fd, part, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
        if (fd < 0)
            return false;
        part[length] = '/';
        move(cursor, fd, cursor->length + length + 1);
    }
    return true;
}
