/*
 * The walk fills a window of captures. All workers read those, and they are then handed to the
 * compressor in order, while it is still busy with earlier windows.
 */
#include "io/archive/pack.h"

#include <inttypes.h>
#include <stdlib.h>

#include "io/archive/api.h"
#include "io/archive/capture.h"
#include "io/archive/index.h"
#include "io/tree/name.h"

enum { WINDOW_ENTRIES = 2048, ENTRIES_PER_STEP = 16 };
#define WINDOW_SIZE (32 * GC_MIB)

/* The most that a window and the compressor hold. It bounds the large files that are open. */
#define MAX_IN_FLIGHT (640 * GC_MIB)

struct gc_packer {
    struct gc_pack_options options;
    struct gc_workers *workers;
    struct gc_capture_rules rules;
    struct gc_walk *walk;
    struct gc_compressor *compressor;
    struct gc_index_writer index;
    struct gc_pack_counts *counts;

    struct gc_set names; /* from the digest of each name to the tag_of() its file */

    /* From the inode of a packed file with several links to its name's offset in `link_names`. */
    struct gc_set links;
    struct gc_buffer link_names;

    size_t count;
    uint64_t window_size;
    struct gc_capture *window[WINDOW_ENTRIES]; /* NULL where reading has failed */
    struct gc_part end_marker;
};

static void report_unread(void *context)
{
    struct gc_packer *packer = context;
    const struct gc_pack_options *options = &packer->options;

    packer->counts->unread++;
    (options->ignores_failed_reads ? options->reports.warn : options->reports.failed)();
}

/* The walk then goes on only to name the other files that cannot be read. */
static bool is_doomed(const struct gc_packer *packer)
{
    return packer->counts->unread > 0 && !packer->options.ignores_failed_reads;
}

static void drop(struct gc_capture **capture)
{
    if (*capture)
        (*capture)->part.destroy(&(*capture)->part);
    *capture = NULL;
}

/* Hard links */

static bool has_links(const struct gc_capture *capture)
{
    return capture->found.stat.st_nlink > 1 && !S_ISDIR(capture->found.stat.st_mode);
}

/* The name under which the file has been packed, or NULL. */
static const char *earlier_name(const struct gc_packer *packer, const struct gc_capture *capture)
{
    uint64_t at;

    return has_links(capture) &&
                   gc_set_get(&packer->links, gc_id_of_file(&capture->found.stat), &at)
               ? (char *)packer->link_names.data + at
               : NULL;
}

static gc_status remember_name(struct gc_packer *packer, const struct gc_capture *capture)
{
    const char *name = capture->member.name;
    uint64_t at = packer->link_names.size;

    gc_status status = gc_buffer_append(&packer->link_names, name, strlen(name) + 1);
    return status == GC_OK
               ? gc_set_exchange(&packer->links, gc_id_of_file(&capture->found.stat), &at)
               : status;
}

/* The window */

static gc_status read_captures(void *context, uint64_t step)
{
    struct gc_packer *packer = context;
    size_t end = gc_min((step + 1) * ENTRIES_PER_STEP, packer->count);
    struct gc_entry_opener opener = {0};
    gc_status status = GC_OK;

    for (size_t i = step * ENTRIES_PER_STEP; status != GC_ERR_MEMORY && i < end; i++) {
        struct gc_capture *capture = packer->window[i];
        const char *target = earlier_name(packer, capture);
        status = target ? gc_capture_as_link(capture, target) : gc_capture_read(capture, &opener);
        if (status != GC_OK && status != GC_ERR_MEMORY) {
            report_unread(packer);
            drop(&packer->window[i]);
        }
    }
    gc_entry_opener_release(&opener);
    return status == GC_ERR_MEMORY ? status : GC_OK;
}

/* Clears *slot if the compressor takes the capture. */
static gc_status append(struct gc_packer *packer, struct gc_capture **slot)
{
    struct gc_capture *capture = *slot;
    const char *target = earlier_name(packer, capture);
    gc_status status = GC_OK;

    if (target && capture->member.type != GC_MEMBER_HARD_LINK)
        status = gc_capture_as_link(capture, target);
    else if (!target && has_links(capture))
        status = remember_name(packer, capture);
    if (status != GC_OK || (status = gc_index_add(&packer->index, &capture->member)) != GC_OK)
        return status;
    packer->counts->packed++;
    *slot = NULL;
    return gc_compressor_add(packer->compressor, &capture->part);
}

static gc_status flush_window(struct gc_packer *packer)
{
    gc_status status = gc_workers_spread(packer->workers, gc_units(packer->count, ENTRIES_PER_STEP),
                                         read_captures, packer);

    for (size_t i = 0; i < packer->count; i++) {
        if (status == GC_OK && packer->window[i] && !is_doomed(packer))
            status = append(packer, &packer->window[i]);
        drop(&packer->window[i]);
    }
    packer->count = packer->window_size = 0;
    return status;
}

/* Tells apart the files that claim one name. Directories all have the same, and so are merged. */
static uint64_t tag_of(const struct stat *file)
{
    return S_ISDIR(file->st_mode) ? 0 : file->st_ino ^ ~(uint64_t)file->st_dev << 32;
}

/* Paths may overlap, as in a list from find. They may also clash, as x and ../x do. */
static gc_status claim_name(struct gc_packer *packer, const struct gc_walk_entry *found,
                            const char *name, bool *is_new)
{
    uint64_t tag = tag_of(&found->stat), holder;
    struct gc_id id;

    gc_status status = gc_id_of_name(&id, name, strlen(name));
    if (status != GC_OK)
        return status;
    if ((*is_new = !gc_set_get(&packer->names, id, &holder)))
        return gc_set_exchange(&packer->names, id, &tag);
    if (holder != tag) {
        gc_explain("cannot pack %s: another file has the name %s in the archive", found->path,
                   name);
        report_unread(packer);
    }
    return GC_OK;
}

static gc_status skip(const struct gc_packer *packer, const char *path, const char *reason)
{
    gc_explain("skipping %s: %s", path, reason);
    packer->options.reports.warn();
    return GC_OK;
}

static gc_status visit(void *context, const struct gc_walk_entry *found)
{
    struct gc_packer *packer = context;
    const struct gc_pack_options *options = &packer->options;
    struct gc_id id = gc_id_of_file(&found->stat);
    struct gc_name path;
    bool is_new = false;

    if (options->replaces_data && gc_id_equals(id, options->replaced))
        return gc_fail(GC_ERR_ARGUMENT, "%s is both a file to pack and the output", found->path);
    if (S_ISREG(found->stat.st_mode) &&
        (gc_id_equals(id, options->archive) || gc_id_equals(id, options->replaced)))
        return skip(packer, found->path, "it is the archive");
    if (!gc_member_type_of(found->stat.st_mode))
        return skip(packer, found->path, "it is a socket");

    gc_status status = gc_name_directory(&path, found->path);
    if (status != GC_OK)
        return status;
    if (path.length > 0)
        path.text[path.length - 1] = '\0';
    const char *name = path.length > 0 ? path.text : ".";
    if ((status = claim_name(packer, found, name, &is_new)) != GC_OK || !is_new)
        return status;

    struct gc_capture *capture = gc_capture_create(&packer->rules, found, name);
    if (!capture)
        return gc_fail_memory();
    packer->window[packer->count++] = capture;
    packer->window_size += gc_min((uint64_t)found->stat.st_size, packer->rules.small_size);
    return packer->count == WINDOW_ENTRIES || packer->window_size >= WINDOW_SIZE
               ? flush_window(packer)
               : GC_OK;
}

/* The packer */

static gc_status read_zeros(struct gc_part *part, uint8_t *buffer, size_t size, uint64_t offset)
{
    (void)part;
    (void)offset;
    memset(buffer, 0, size);
    return GC_OK;
}

gc_status gc_packer_create(struct gc_packer **packer, const struct gc_pack_options *options,
                           struct gc_pack_counts *counts)
{
    struct gc_packer *made = *packer = calloc(1, sizeof *made);

    if (!made)
        return gc_fail_memory();
    made->options = *options;
    made->counts = counts;
    made->workers = gc_engine_workers(options->compression.engine);
    made->end_marker = (struct gc_part){.size = 2 * (uint64_t)GC_TAR_BLOCK, .read = read_zeros};
    gc_owners_init(&made->rules.owners, options->numeric_owners);
    made->rules.small_size = gc_max(GC_MIB, MAX_IN_FLIGHT / gc_descriptor_budget(2));
    made->rules.tolerate = options->ignores_failed_reads ? report_unread : NULL;
    made->rules.context = made;

    struct gc_walk_visitor visitor = {.visit = visit, .failed = report_unread, .context = made};
    gc_status status = gc_libarchive_load();
    if (status == GC_OK)
        status = gc_compressor_create(&made->compressor, &options->compression);
    return status == GC_OK ? gc_walk_create(&made->walk, &options->rules, &visitor, made->workers)
                           : status;
}

void gc_packer_destroy(struct gc_packer *packer)
{
    if (!packer)
        return;
    gc_walk_destroy(packer->walk);
    gc_compressor_destroy(packer->compressor);
    for (size_t i = 0; i < packer->count; i++)
        drop(&packer->window[i]);
    gc_index_writer_release(&packer->index);
    gc_set_clear(&packer->names);
    gc_set_clear(&packer->links);
    gc_buffer_free(&packer->link_names);
    free(packer);
}

gc_status gc_packer_add(struct gc_packer *packer, const char *path)
{
    return gc_walk_path(packer->walk, path, false);
}

gc_status gc_packer_finish(struct gc_packer *packer)
{
    gc_status status = gc_walk_finish(packer->walk);

    if (status != GC_OK || (status = flush_window(packer)) != GC_OK)
        return status;
    if (is_doomed(packer))
        return gc_fail(GC_ERR_SYSTEM, "no archive was made: %" PRIu64 " %s not be packed",
                       packer->counts->unread,
                       packer->counts->unread == 1 ? "path could" : "paths could");
    if (packer->counts->packed == 0)
        return gc_fail(GC_ERR_ARGUMENT, "no archive was made: there is nothing to pack");
    status = gc_compressor_add(packer->compressor, &packer->end_marker);
    if (status == GC_OK)
        status = gc_index_finish(&packer->index);
    return status == GC_OK ? gc_compressor_finish(packer->compressor, &packer->index.frame)
                           : status;
}
