/*
 * One thread reads directories into a window of entries. When the window is full, all workers stat
 * its entries, which is most of the cost of a walk, and then they are visited in order.
 */
#include "io/tree/walk.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/file/temporary.h"
#include "io/tree/entry.h"
#include "io/tree/name.h"
#include "kernels/base/numbers.h"

enum {
    WINDOW_ENTRIES = 8192,
    WINDOW_TEXT = 1 << 20,
    WINDOW_DIRECTORIES = 64,
    STATS_PER_STEP = 128
};

#define fail_to_read(path) gc_fail_errno("cannot read %s", path)

struct slot {
    struct gc_walk_entry entry;
    int directory; /* where `leaf` is still to be examined, or -1 */
    int error;
    const char *leaf;
};

/* A directory that has been found and not yet read. */
struct subdirectory {
    struct subdirectory *next;
    const struct subdirectory *parent;
    struct gc_id id, link;
    size_t plain_from;
    char name[]; /* for a root, its path */
};

struct gc_walk {
    struct gc_walk_rules rules;
    struct gc_walk_visitor visitor;
    struct gc_workers *workers;
    locale_t locale; /* the user's, for patterns; or 0 */
    uint64_t excluded;
    char path[PATH_MAX + NAME_MAX + 1];

    size_t count, text_size, open_count, open_limit;
    DIR *open[WINDOW_DIRECTORIES]; /* read to their end, and kept open for the window's entries */
    struct slot slots[WINDOW_ENTRIES];
    char text[WINDOW_TEXT];
};

gc_status gc_walk_create(struct gc_walk **walk, const struct gc_walk_rules *rules,
                         const struct gc_walk_visitor *visitor, struct gc_workers *workers)
{
    struct gc_walk *made = *walk = calloc(1, sizeof *made);

    if (!made)
        return gc_fail_memory();
    made->rules = *rules;
    made->visitor = *visitor;
    made->workers = workers;
    made->open_limit = gc_min(gc_descriptor_budget(4), WINDOW_DIRECTORIES);
    if (rules->exclude_count > 0)
        made->locale = newlocale(LC_CTYPE_MASK, "", (locale_t)0);
    return GC_OK;
}

static void close_directories(struct gc_walk *walk)
{
    while (walk->open_count > 0)
        closedir(walk->open[--walk->open_count]);
}

void gc_walk_destroy(struct gc_walk *walk)
{
    if (!walk)
        return;
    close_directories(walk);
    if (walk->locale)
        freelocale(walk->locale);
    free(walk);
}

uint64_t gc_walk_excluded_count(const struct gc_walk *walk)
{
    return walk->excluded;
}

/* Reports a failure that concerns one path, and so does not end the walk. */
static gc_status report(const struct gc_walk *walk, gc_status status)
{
    if (status != GC_OK)
        walk->visitor.failed(walk->visitor.context);
    return GC_OK;
}

/* As in tar, a pattern may start at any component and end at any, and wildcards match slashes. */
static bool matches(const char *pattern, const char *path)
{
    for (const char *at = path; *at; at++)
        if ((at == path || (at[-1] == '/' && *at != '/')) &&
            fnmatch(pattern, at, FNM_LEADING_DIR) == 0)
            return true;
    return false;
}

bool gc_walk_excludes(const struct gc_walk *walk, const char *path)
{
    locale_t before = uselocale(walk->locale);
    bool excluded = false;

    for (size_t i = 0; !excluded && i < walk->rules.exclude_count; i++)
        excluded = matches(walk->rules.exclude[i], path);
    uselocale(before);
    return excluded;
}

static bool exclude(struct gc_walk *walk, const char *path)
{
    bool excluded = gc_walk_excludes(walk, path);

    walk->excluded += excluded;
    return excluded;
}

/* Fills in an entry that has its path. Returns 0 or an errno. */
static int examine(struct gc_walk_entry *entry, int directory, const char *leaf, bool follow)
{
    if (fstatat(directory, leaf, &entry->stat, AT_SYMLINK_NOFOLLOW) != 0)
        return errno;
    if (!follow || !S_ISLNK(entry->stat.st_mode))
        return 0;
    entry->link = gc_id_of_file(&entry->stat);
    entry->plain_from = strlen(entry->path);
    return fstatat(directory, leaf, &entry->stat, 0) == 0 ? 0 : errno;
}

static gc_status fail_to_examine(const struct gc_walk_entry *entry, int error)
{
    const char *path = entry->path;

    errno = error;
    if (gc_id_is_set(entry->link))
        return gc_fail_errno("cannot follow the link %s", path);
    if (!entry->is_root)
        return fail_to_read(path);

    /* What an editor leaves in a list is hard to see, and may yet be part of a name. */
    if (*path && strchr(" \t", path[strlen(path) - 1]))
        return gc_fail_errno("cannot read \"%s\", which ends in a blank", path);
    if (strchr(path, '\r'))
        return gc_fail_errno("cannot read \"%s\", in which a lone CR ends no line", path);
    return gc_fail_errno("cannot read \"%s\"", path);
}

/* The window */

static gc_status examine_slots(void *context, uint64_t step)
{
    struct gc_walk *walk = context;
    size_t end = gc_min((step + 1) * STATS_PER_STEP, walk->count);

    for (struct slot *slot = &walk->slots[step * STATS_PER_STEP]; slot < &walk->slots[end]; slot++)
        if (slot->directory >= 0)
            slot->error = examine(&slot->entry, slot->directory, slot->leaf, walk->rules.follow);
    return GC_OK;
}

static gc_status visit_slot(const struct gc_walk *walk, const struct slot *slot)
{
    if (slot->error != 0)
        return report(walk, fail_to_examine(&slot->entry, slot->error));
    if (slot->directory >= 0 && S_ISDIR(slot->entry.stat.st_mode))
        return report(walk, gc_fail_replaced(slot->entry.path));
    return walk->visitor.visit(walk->visitor.context, &slot->entry);
}

gc_status gc_walk_finish(struct gc_walk *walk)
{
    gc_status status = gc_workers_spread(walk->workers, gc_units(walk->count, STATS_PER_STEP),
                                         examine_slots, walk);

    close_directories(walk);
    for (size_t i = 0; status == GC_OK && i < walk->count; i++)
        status = visit_slot(walk, &walk->slots[i]);
    walk->count = walk->text_size = 0;
    return status;
}

/* Queues a visit. Unless `directory` is -1, the entry is first examined there, by its last name. */
static gc_status enqueue(struct gc_walk *walk, const struct gc_walk_entry *entry, int directory)
{
    char *path = walk->text + walk->text_size;

    walk->text_size = (size_t)(stpcpy(path, entry->path) + 1 - walk->text);
    struct slot *slot = &walk->slots[walk->count++];
    *slot = (struct slot){.entry = *entry, .directory = directory, .leaf = gc_leaf_of(path)};
    slot->entry.path = path;

    bool full = walk->count == WINDOW_ENTRIES || walk->text_size > WINDOW_TEXT - PATH_MAX;
    return full ? gc_walk_finish(walk) : GC_OK;
}

/* Directories */

static struct subdirectory *new_subdirectory(const struct gc_walk_entry *entry, const char *name,
                                             const struct subdirectory *parent)
{
    struct subdirectory *made = malloc(sizeof *made + strlen(name) + 1);

    if (made) {
        *made = (struct subdirectory){.parent = parent,
                                      .id = gc_id_of_file(&entry->stat),
                                      .link = entry->link,
                                      .plain_from = entry->plain_from};
        memcpy(made->name, name, strlen(name) + 1);
    }
    return made;
}

/* Makes walk->path the path of `leaf` in the directory that its first `length` bytes name. */
static bool extend_path(struct gc_walk *walk, size_t length, const char *leaf)
{
    char *end = walk->path + length;

    if (length > 0 && end[-1] != '/')
        *end++ = '/';
    return stpcpy(end, leaf) - walk->path < PATH_MAX;
}

/* Queues the entry that walk->path names or, if it is a directory to read, appends it at **end. */
static gc_status take_child(struct gc_walk *walk, const struct subdirectory *parent, int fd,
                            const struct dirent *child, struct subdirectory ***end)
{
    struct gc_walk_entry entry = {.path = walk->path, .plain_from = parent->plain_from};
    bool follow = walk->rules.follow;

    if (child->d_type != DT_DIR && child->d_type != DT_UNKNOWN &&
        (child->d_type != DT_LNK || !follow))
        return enqueue(walk, &entry, fd);

    int error = examine(&entry, fd, child->d_name, follow);
    if (error != 0)
        return report(walk, fail_to_examine(&entry, error));
    if (!S_ISDIR(entry.stat.st_mode) ||
        (walk->rules.one_file_system && gc_id_of_file(&entry.stat).high != parent->id.high))
        return enqueue(walk, &entry, -1);
    if (!(**end = new_subdirectory(&entry, child->d_name, parent)))
        return gc_fail_memory();
    *end = &(**end)->next;
    return GC_OK;
}

static gc_status read_children(struct gc_walk *walk, const struct subdirectory *parent, DIR *stream,
                               struct subdirectory **subdirectories)
{
    size_t length = strlen(walk->path);
    gc_status status = GC_OK;

    for (struct dirent *child; status == GC_OK && (errno = 0, child = readdir(stream));) {
        const char *leaf = child->d_name;
        if (strcmp(leaf, ".") == 0 || strcmp(leaf, "..") == 0 ||
            (!walk->rules.with_temporaries && gc_is_temporary_name(leaf)))
            continue;

        bool fits = extend_path(walk, length, leaf);
        if (exclude(walk, walk->path))
            continue;
        status = fits ? take_child(walk, parent, dirfd(stream), child, &subdirectories)
                      : report(walk, gc_fail(GC_ERR_SYSTEM, "cannot read %s: the path is too long",
                                             walk->path));
    }
    walk->path[length] = '\0';
    return status == GC_OK && errno != 0 ? report(walk, fail_to_read(walk->path)) : status;
}

static gc_status check_no_loop(const struct subdirectory *found, const char *path)
{
    for (const struct subdirectory *above = found->parent; above; above = above->parent)
        if (gc_id_equals(above->id, found->id))
            return gc_fail(GC_ERR_SYSTEM, "%s makes a loop: it leads to a directory above it",
                           path);
    return GC_OK;
}

/* Opens by path, so that a deep tree needs no more descriptors than a flat one. */
static gc_status open_directory(DIR **stream, struct gc_walk_entry *entry,
                                const struct subdirectory *found)
{
    int flags = O_RDONLY | O_DIRECTORY | O_CLOEXEC | (gc_id_is_set(found->link) ? 0 : O_NOFOLLOW);
    gc_status status = GC_OK;

    /* Looking up "." fails without search permission, as looking up each entry would. */
    int fd = TEMP_FAILURE_RETRY(open(entry->path, flags));
    if (fd < 0 || fstatat(fd, ".", &entry->stat, 0) != 0)
        status = fail_to_read(entry->path);
    else if (!gc_id_equals(gc_id_of_file(&entry->stat), found->id) &&
             !gc_may_be_renumbered(fd, &entry->stat, found->id))
        status = gc_fail_replaced(entry->path);
    if (status == GC_OK && !(*stream = fdopendir(fd)))
        status = fail_to_read(entry->path);
    if (status != GC_OK && fd >= 0)
        close(fd);
    return status;
}

static gc_status read_directory(struct gc_walk *walk, const struct subdirectory *found,
                                struct subdirectory **subdirectories)
{
    struct gc_walk_entry entry = {.path = walk->path,
                                  .plain_from = found->plain_from,
                                  .link = found->link,
                                  .is_root = !found->parent};
    bool wanted = true;
    DIR *stream;

    /* Only links make loops. Over NFS, btrfs subvolumes share an inode number without one. */
    gc_status status = walk->rules.follow ? check_no_loop(found, entry.path) : GC_OK;
    if (status == GC_OK)
        status = open_directory(&stream, &entry, found);
    if (status != GC_OK)
        return report(walk, status);
    if (walk->visitor.enter)
        status = walk->visitor.enter(walk->visitor.context, &entry, &wanted);
    if (status == GC_OK && wanted)
        status = enqueue(walk, &entry, -1);
    if (status == GC_OK && wanted)
        status = read_children(walk, found, stream, subdirectories);
    walk->open[walk->open_count++] = stream;
    return status == GC_OK && walk->open_count == walk->open_limit ? gc_walk_finish(walk) : status;
}

/* Walks and frees a list of the subdirectories of walk->path. */
/* NOLINTNEXTLINE(misc-no-recursion): PATH_MAX bounds the depth */
static gc_status descend(struct gc_walk *walk, struct subdirectory *list, gc_status status)
{
    size_t length = strlen(walk->path);

    for (struct subdirectory *next; list; list = next) {
        struct subdirectory *below = NULL;

        if (status == GC_OK) {
            extend_path(walk, length, list->name);
            status = read_directory(walk, list, &below);
        }
        status = descend(walk, below, status);
        next = list->next;
        free(list);
    }
    return status;
}

static bool exclude_root(struct gc_walk *walk, const char *path)
{
    size_t length = strnlen(path, PATH_MAX);

    while (length > 1 && path[length - 1] == '/')
        length--;
    *(char *)mempcpy(walk->path, path, length) = '\0';
    return exclude(walk, walk->path);
}

gc_status gc_walk_path(struct gc_walk *walk, const char *path, bool follow_to_file)
{
    const struct gc_walk_entry blank = {
        .path = path, .plain_from = (size_t)(gc_leaf_of(path) - path), .is_root = true};
    struct gc_walk_entry entry = blank;

    if (exclude_root(walk, path))
        return GC_OK;

    /* The system refuses a path of PATH_MAX bytes or more. */
    int error = examine(&entry, AT_FDCWD, path, walk->rules.follow || follow_to_file);
    if (error == 0 && gc_id_is_set(entry.link) && !walk->rules.follow &&
        !S_ISREG(entry.stat.st_mode)) {
        entry = blank;
        error = examine(&entry, AT_FDCWD, path, false);
    }
    if (error != 0)
        return report(walk, fail_to_examine(&entry, error));
    if (!S_ISDIR(entry.stat.st_mode))
        return enqueue(walk, &entry, -1);

    entry.plain_from = strlen(path);
    struct subdirectory *root = new_subdirectory(&entry, path, NULL);
    walk->path[0] = '\0';
    return root ? descend(walk, root, GC_OK) : gc_fail_memory();
}
