#include "io/archive/folders.h"

#include <stdlib.h>
#include <string.h>

#include "io/tree/cursor.h"
#include "io/tree/entry.h"
#include "kernels/base/numbers.h"

enum { FOLDERS_PER_STEP = 32, DESCRIPTORS_PER_STEP = 3 };

struct folder {
    struct gc_member *member; /* or NULL */
    size_t depth, order;
};

static struct folder *first_of(const struct gc_folders *folders)
{
    return (struct folder *)folders->list.data;
}

static size_t count_of(const struct gc_folders *folders)
{
    return folders->list.size / sizeof(struct folder);
}

gc_status gc_folders_set(struct gc_folders *folders, uint64_t *number,
                         const struct gc_member *member)
{
    if (*number == 0) {
        struct folder folder = {.depth = strcmp(member->name, ".") != 0,
                                .order = count_of(folders)};
        for (const char *at = member->name; *at; at++)
            folder.depth += *at == '/';
        gc_status status = gc_buffer_append(&folders->list, &folder, sizeof folder);
        if (status != GC_OK)
            return status;
        *number = count_of(folders);
    }
    gc_folders_forget(folders, *number);
    return (first_of(folders)[*number - 1].member = gc_member_copy(member)) ? GC_OK
                                                                            : gc_fail_memory();
}

void gc_folders_forget(struct gc_folders *folders, uint64_t number)
{
    if (number == 0)
        return;
    free(first_of(folders)[number - 1].member);
    first_of(folders)[number - 1].member = NULL;
}

void gc_folders_release(struct gc_folders *folders)
{
    for (size_t i = 0; i < count_of(folders); i++)
        free(first_of(folders)[i].member);
    gc_buffer_free(&folders->list);
}

/* The directories of one depth. */
struct level {
    const struct folder *folders;
    size_t count, step_size;
    int root;
    struct gc_place_rules *rules;
    _Atomic uint64_t failures;
};

static gc_status finish_one(struct gc_cursor *cursor, struct gc_place_rules *rules,
                            const struct gc_member *member)
{
    struct gc_name name;

    gc_status status = gc_name_directory(&name, member->name);
    if (status != GC_OK)
        return status;
    if (!gc_cursor_enter(cursor, &name))
        return gc_fail_to_restore(member);
    return gc_place_finish_directory(
        &(struct gc_place){.rules = rules, .member = member, .directory = cursor->fd});
}

static gc_status finish_some(void *context, uint64_t step)
{
    struct level *level = context;
    size_t end = gc_min((step + 1) * level->step_size, level->count);
    struct gc_cursor cursor;

    gc_cursor_init(&cursor, level->root);
    for (size_t i = step * level->step_size; i < end; i++) {
        const struct gc_member *member = level->folders[i].member;
        if (member && finish_one(&cursor, level->rules, member) != GC_OK) {
            level->rules->reports.failed();
            level->failures++;
        }
    }
    gc_cursor_release(&cursor);
    return GC_OK;
}

static int deepest_first(const void *first, const void *second)
{
    const struct folder *a = first, *b = second;

    return a->depth != b->depth ? (a->depth < b->depth ? 1 : -1) : (a->order > b->order ? 1 : -1);
}

/* A directory's mode may close it to us, and its owner may change it, so all below it come first.
 */
uint64_t gc_folders_finish(struct gc_folders *folders, int root, struct gc_place_rules *rules,
                           struct gc_workers *workers)
{
    struct level level = {.root = root, .rules = rules};
    size_t count = count_of(folders);

    if (count > 0)
        qsort(first_of(folders), count, sizeof(struct folder), deepest_first);
    for (size_t done = 0; done < count; done += level.count) {
        level.folders = first_of(folders) + done;
        level.count = 1;
        while (done + level.count < count &&
               level.folders[level.count].depth == level.folders->depth)
            level.count++;
        level.step_size = gc_max(FOLDERS_PER_STEP,
                                 gc_units(level.count, gc_descriptor_budget(DESCRIPTORS_PER_STEP)));
        if (gc_workers_spread(workers, gc_units(level.count, level.step_size), finish_some,
                              &level) != GC_OK)
            level.failures++;
    }
    return level.failures;
}
