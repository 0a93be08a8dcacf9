/*
 * The caller's thread makes directories and hard links, and leads the writing of large and sparse
 * files. The crew does the rest. Before a path is used again, the crew's work on it is waited for.
 */
#include "io/archive/restore.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "io/archive/crew.h"
#include "io/archive/folders.h"
#include "io/file/descriptor.h"
#include "io/tree/writer.h"

#define MAX_QUEUED_SIZE (8 * GC_MIB) /* from there on, all workers can write to one file */

enum { MAX_WITHOUT_SPACE = 10 }; /* a disk that is too full for one file may take the next */

/* What the run has done at a path. */
enum progress { NOTHING, QUEUED, WRITTEN, DIRECTORY, ORPHAN };

union state {
    struct {
        uint64_t progress : 3;
        uint64_t is_ours : 1; /* the entry there is the run's own, so it may be replaced */
        uint64_t number : 60; /* the bundle, the number in `folders`, or the orphan's tar block */
    };
    uint64_t bits;
};

struct gc_restorer {
    const struct gc_restore_options *options;
    struct gc_decompressor *from;
    struct gc_owners *owners;
    const struct gc_set *parent_modes;
    struct gc_restore_counts *counts;
    struct gc_place_rules rules;
    struct gc_tree_writer tree;
    struct gc_crew *crew;
    struct gc_folders folders;
    struct gc_set states; /* by the digest of a path */
    atomic_uint without_space;
};

/* A path below the directory, and its state. */
struct spot {
    struct gc_name path;
    struct gc_id id;
    union state state;
};

/* States */

static gc_status look_up(struct gc_restorer *restorer, struct spot *spot)
{
    gc_status status = gc_id_of_name(&spot->id, spot->path.text, spot->path.length);

    spot->state.bits = 0;
    while (status == GC_OK && gc_set_get(&restorer->states, spot->id, &spot->state.bits) &&
           spot->state.progress == QUEUED)
        status = gc_crew_wait(restorer->crew, spot->state.number);
    return status;
}

static gc_status find_spot(struct gc_restorer *restorer, struct spot *spot, const char *name)
{
    gc_status status = gc_member_path(&spot->path, name);

    return status == GC_OK ? look_up(restorer, spot) : status;
}

static gc_status record(struct gc_restorer *restorer, struct gc_id id, enum progress progress,
                        bool is_ours, uint64_t number)
{
    union state state = {.progress = progress, .is_ours = is_ours, .number = number};

    return gc_set_exchange(&restorer->states, id, &state.bits);
}

static void report(void *context, const struct gc_member *member, gc_status status)
{
    struct gc_restorer *restorer = context;
    enum gc_conflict conflict = restorer->options->conflict;

    if (gc_take_errno() == EEXIST) {
        restorer->counts->kept++;
        if (conflict == GC_CONFLICT_SKIP)
            return;
        gc_explain("%s exists, and is kept", member->name);
    }
    restorer->counts->failed++;
    restorer->without_space += status == GC_ERR_NO_SPACE;
    restorer->options->reports.failed();
}

static gc_status retired(void *context, const struct gc_order *order)
{
    struct gc_restorer *restorer = context;

    restorer->counts->restored += order->is_done;
    return record(restorer, order->id, order->is_done ? WRITTEN : NOTHING,
                  order->is_done || order->replaces, 0);
}

static struct gc_place place_at(struct gc_restorer *restorer, const struct spot *spot,
                                const struct gc_member *member)
{
    return (struct gc_place){.rules = &restorer->rules,
                             .member = member,
                             .directory = restorer->tree.cursor.fd,
                             .leaf = spot->path.text + spot->path.leaf,
                             .replaces = spot->state.is_ours ||
                                         restorer->options->conflict == GC_CONFLICT_OVERWRITE};
}

/* Directories */

/* The cursor is in the parent, and stays there. */
static bool make_directory(struct gc_restorer *restorer, const struct spot *spot, mode_t mode)
{
    return TEMP_FAILURE_RETRY(
               mkdirat(restorer->tree.cursor.fd, spot->path.text + spot->path.leaf, mode)) == 0;
}

/* Moves the cursor to the path's directory, and makes any part of that which is missing. */
static gc_status enter_parent(struct gc_restorer *restorer, const struct gc_name *path)
{
    struct gc_cursor *cursor = &restorer->tree.cursor;
    gc_status status = GC_OK;
    struct spot parent;

    /* Each part is tried twice, since queued work may have been putting a file there. */
    for (size_t tried = SIZE_MAX; status == GC_OK && !gc_cursor_enter(cursor, path);
         tried = parent.path.leaf) {
        int error = errno;
        parent.path.leaf = cursor->length;
        parent.path.length = cursor->length + strcspn(path->text + cursor->length, "/");
        *(char *)mempcpy(parent.path.text, path->text, parent.path.length) = '\0';

        if (error == ENOTDIR || error == ELOOP)
            return gc_fail(GC_ERR_FORMAT, "cannot restore %s: %s is a link or a file", path->text,
                           parent.path.text);
        errno = error;
        if (error != ENOENT || tried == parent.path.leaf)
            return gc_fail_errno("cannot restore %s", path->text);
        if ((status = look_up(restorer, &parent)) != GC_OK)
            break;

        uint64_t mode = ACCESSPERMS;
        gc_set_get(restorer->parent_modes, parent.id, &mode);
        if (make_directory(restorer, &parent, (mode_t)mode))
            status = record(restorer, parent.id, DIRECTORY, true, 0);
        else if (errno != EEXIST)
            return gc_fail_errno("cannot restore %s", path->text);
    }
    return status;
}

/* Lets its owner fill a read-only directory, which gets the archive's mode at the end. */
static gc_status unlock_directory(const struct gc_place *place, const struct stat *found)
{
    mode_t mode = (found->st_mode & ALLPERMS) | S_IRWXU;

    if (!place->replaces || mode == (found->st_mode & ALLPERMS))
        return GC_OK;
    if (fchmodat(place->directory, place->leaf, mode, AT_SYMLINK_NOFOLLOW) == 0)
        return GC_OK;
    return gc_is_refusal(errno) ? GC_OK : gc_fail_to_restore(place->member);
}

/* Until it is finished, a new directory is closed to other users, who could move things in it. */
static gc_status provide_directory(struct gc_restorer *restorer, struct spot *spot,
                                   const struct gc_member *member)
{
    struct gc_place place = place_at(restorer, spot, member);
    struct stat found;

    if (!make_directory(restorer, spot, S_IRWXU)) {
        if (errno != EEXIST || fstatat(place.directory, place.leaf, &found, AT_SYMLINK_NOFOLLOW))
            return gc_fail_to_restore(member);
        if (S_ISDIR(found.st_mode))
            return unlock_directory(&place, &found);

        gc_status status = gc_place_clear(&place);
        if (status != GC_OK)
            return status;
        if (!make_directory(restorer, spot, S_IRWXU))
            return gc_fail_to_restore(member);
    }
    spot->state.is_ours = true;
    return GC_OK;
}

static gc_status add_directory(struct gc_restorer *restorer, struct spot *spot,
                               const struct gc_member *member)
{
    uint64_t number = spot->state.progress == DIRECTORY ? spot->state.number : 0;
    gc_status status = GC_OK;

    if (spot->path.length > 0)
        status = provide_directory(restorer, spot, member);
    else
        spot->state.is_ours = restorer->tree.is_new;
    if (status == GC_OK && place_at(restorer, spot, member).replaces)
        status = gc_folders_set(&restorer->folders, &number, member);
    restorer->counts->restored += status == GC_OK;
    return status == GC_OK ? record(restorer, spot->id, DIRECTORY, spot->state.is_ours, number)
                           : status;
}

/* A directory that this run made gives way to a later member, if it is empty. */
static gc_status remove_directory(struct gc_restorer *restorer, const struct spot *spot,
                                  const struct gc_member *member)
{
    gc_status status = gc_crew_wait(restorer->crew, UINT64_MAX);

    if (status != GC_OK)
        return status;
    if (unlinkat(restorer->tree.cursor.fd, spot->path.text + spot->path.leaf, AT_REMOVEDIR) != 0)
        return gc_fail_to_restore(member);
    gc_folders_forget(&restorer->folders, spot->state.number);
    return GC_OK;
}

/* Files and links */

static gc_status fail_cut_short(const struct gc_restorer *restorer)
{
    return gc_fail(GC_ERR_LENGTH, "%s: the tar archive in it is cut short",
                   gc_decompressor_options(restorer->from)->stored.name);
}

/* Writes the order's views, which start the first region, and then the rest from the archive. */
static gc_status write_regions(struct gc_restorer *restorer, struct gc_output *output,
                               const struct gc_member *member, const struct gc_order *order)
{
    gc_status status = gc_order_write(order, output);

    for (size_t i = 0; status == GC_OK && i < member->region_count; i++) {
        uint64_t start = member->regions[i].offset, end = start + member->regions[i].size;
        if (start > output->position)
            status = gc_output_skip(output, start - output->position);
        if (status == GC_OK)
            status = gc_decompressor_copy(restorer->from, output, end - output->position);
        if (status == GC_OK && output->position < end)
            return fail_cut_short(restorer);
    }
    return status == GC_OK ? gc_output_skip(output, member->size - output->position) : status;
}

static gc_status write_here(struct gc_restorer *restorer, const struct gc_place *place,
                            const struct gc_order *order)
{
    struct gc_output output = {0};
    struct gc_outcome outcome;

    gc_status status = gc_place_open_file(place, &output);
    if (status == GC_OK)
        status = write_regions(restorer, &output, place->member, order);
    gc_outcome_save(&outcome, status == GC_OK ? gc_place_commit_file(place, &output) : status);
    gc_output_release(&output);
    return gc_outcome_restore(&outcome);
}

/* Takes as much as an order holds of a file that is small and has no holes. */
static gc_status take_data(struct gc_restorer *restorer, struct gc_order *order,
                           const struct gc_member *member, bool *is_whole)
{
    uint64_t rest = member->type == GC_MEMBER_FILE ? member->size : 0;
    bool suits = rest < MAX_QUEUED_SIZE && rest == gc_member_data_size(member);

    while (suits && rest > 0 && order->view_count < GC_MAX_ORDER_VIEWS) {
        struct gc_view *view = &order->views[order->view_count];
        gc_status status = gc_decompressor_take(restorer->from, rest, view);
        if (view->size == 0)
            return status == GC_OK ? fail_cut_short(restorer) : status;
        order->view_count++;
        rest -= view->size;
    }
    *is_whole = rest == 0;
    return GC_OK;
}

static gc_status note_written(struct gc_restorer *restorer, const struct spot *spot)
{
    restorer->counts->restored++;
    return record(restorer, spot->id, WRITTEN, true, 0);
}

static gc_status add_entry(struct gc_restorer *restorer, const struct spot *spot,
                           const struct gc_member *member)
{
    struct gc_place place = place_at(restorer, spot, member);
    struct gc_order order = {.replaces = place.replaces, .id = spot->id};
    bool is_whole = false;

    gc_status status = take_data(restorer, &order, member, &is_whole);
    if (status == GC_OK && is_whole) {
        order.member = gc_member_copy(member);
        status = order.member ? record(restorer, spot->id, QUEUED, false,
                                       gc_crew_open_bundle(restorer->crew))
                              : gc_fail_memory();
        if (status == GC_OK)
            return gc_crew_add(restorer->crew, &order);
        free(order.member);
    } else if (status == GC_OK && (status = write_here(restorer, &place, &order)) == GC_OK) {
        status = note_written(restorer, spot);
    }
    gc_decompressor_drop(restorer->from, order.views, order.view_count);
    return status;
}

static gc_status add_hard_link(struct gc_restorer *restorer, const struct spot *spot,
                               const struct gc_member *member, bool *is_orphan)
{
    struct gc_place place = place_at(restorer, spot, member);
    struct gc_cursor cursor;
    struct spot target;

    gc_status status = find_spot(restorer, &target, member->target);
    if (status != GC_OK)
        return gc_fail(status, "cannot restore %s, a hard link to %s", member->name, gc_failure());
    if (gc_id_equals(target.id, spot->id) && spot->state.progress == WRITTEN)
        return note_written(restorer, spot);
    if (target.state.progress != WRITTEN) {
        if ((status = gc_place_examine(&place, &(bool){false})) != GC_OK)
            return status;
        *is_orphan = true;
        return record(restorer, spot->id, ORPHAN, spot->state.is_ours,
                      member->offset / GC_TAR_BLOCK);
    }

    gc_cursor_init(&cursor, restorer->tree.fd);
    status = gc_cursor_enter(&cursor, &target.path)
                 ? gc_place_hard_link(&place, cursor.fd, target.path.text + target.path.leaf)
                 : gc_fail_to_restore(member);
    gc_cursor_release(&cursor);
    return status == GC_OK ? note_written(restorer, spot) : status;
}

static gc_status add(struct gc_restorer *restorer, struct spot *spot,
                     const struct gc_member *member, bool *is_orphan)
{
    gc_status status = enter_parent(restorer, &spot->path);

    if (status != GC_OK || member->type == GC_MEMBER_DIRECTORY)
        return status == GC_OK ? add_directory(restorer, spot, member) : status;
    if (spot->path.length == 0)
        return gc_fail(GC_ERR_FORMAT, "a member that is not a directory has no name");
    if (spot->state.progress == DIRECTORY && spot->state.is_ours)
        status = remove_directory(restorer, spot, member);

    /* If this member fails, no hard link may go to an earlier one of its name. */
    if (status == GC_OK && spot->state.progress != NOTHING &&
        (spot->state.progress != DIRECTORY || spot->state.is_ours))
        status = record(restorer, spot->id, NOTHING, spot->state.is_ours, 0);
    if (status != GC_OK)
        return status;
    return member->type == GC_MEMBER_HARD_LINK ? add_hard_link(restorer, spot, member, is_orphan)
                                               : add_entry(restorer, spot, member);
}

gc_status gc_restorer_add(struct gc_restorer *restorer, const struct gc_member *member,
                          bool *is_orphan)
{
    struct gc_member local = *member;
    struct spot spot;

    *is_orphan = false;
    if (restorer->without_space >= MAX_WITHOUT_SPACE)
        return gc_fail(GC_ERR_NO_SPACE, "stopped early, since %s takes no more files",
                       restorer->options->directory);
    if (restorer->rules.sets_owners) {
        local.uid = gc_owner_id(restorer->owners, GC_OWNER_USER, member->user, member->uid);
        local.gid = gc_owner_id(restorer->owners, GC_OWNER_GROUP, member->group, member->gid);
    }

    gc_take_errno();
    gc_status status = find_spot(restorer, &spot, member->name);
    if (status == GC_OK) {
        local.name = spot.path.length > 0 ? spot.path.text : ".";
        status = add(restorer, &spot, &local, is_orphan);
    }
    if (status == GC_OK || status == GC_ERR_MEMORY || status == GC_ERR_LENGTH ||
        gc_decompressor_has_failed(restorer->from))
        return status;
    report(restorer, &local, status);
    return GC_OK;
}

gc_status gc_restorer_awaits(struct gc_restorer *restorer, const struct gc_member *orphan,
                             bool *awaits)
{
    struct spot spot;

    gc_status status = find_spot(restorer, &spot, orphan->name);
    *awaits = status == GC_OK && spot.state.progress == ORPHAN &&
              spot.state.number == orphan->offset / GC_TAR_BLOCK;
    return status;
}

gc_status gc_restorer_open(struct gc_restorer **restorer, const struct gc_restore_options *options,
                           struct gc_decompressor *from, struct gc_owners *owners,
                           const struct gc_set *parent_modes, struct gc_restore_counts *counts)
{
    struct gc_restorer *made = *restorer = malloc(sizeof *made);

    if (!made)
        return gc_fail_memory();
    *made = (struct gc_restorer){.options = options,
                                 .from = from,
                                 .owners = owners,
                                 .parent_modes = parent_modes,
                                 .counts = counts,
                                 .rules = {.output = options->output,
                                           .sets_owners = geteuid() == 0,
                                           .is_privileged = options->is_privileged,
                                           .reports = options->reports}};
    if (options->output.sync == GC_SYNC_ALWAYS)
        made->rules.output.sync = GC_SYNC_REPLACED; /* one sync at the end does the rest */

    gc_status status = gc_tree_writer_open(&made->tree, options->directory, options->output.hooks);
    if (status != GC_OK)
        return status;
    return gc_crew_create(&made->crew, &(struct gc_crew_options){from, &made->rules, made->tree.fd,
                                                                 report, retired, made});
}

static gc_status complete(struct gc_restorer *restorer)
{
    gc_status status = gc_crew_wait(restorer->crew, UINT64_MAX);

    restorer->counts->bytes_written = restorer->rules.bytes_written;
    restorer->counts->failed +=
        gc_folders_finish(&restorer->folders, restorer->tree.fd, &restorer->rules,
                          gc_decompressor_options(restorer->from)->workers);
    if (status == GC_OK && restorer->options->output.sync == GC_SYNC_ALWAYS)
        return gc_tree_writer_sync(&restorer->tree);
    return status;
}

gc_status gc_restorer_close(struct gc_restorer *restorer, gc_status status)
{
    struct gc_outcome outcome;

    if (!restorer)
        return status;
    gc_outcome_save(&outcome, status);
    gc_status completion = restorer->crew ? complete(restorer) : GC_OK;
    if (status == GC_OK)
        gc_outcome_save(&outcome, completion);
    gc_crew_destroy(restorer->crew);
    gc_folders_release(&restorer->folders);
    gc_set_clear(&restorer->states);
    gc_tree_writer_close(&restorer->tree);
    free(restorer);
    return gc_outcome_restore(&outcome);
}
