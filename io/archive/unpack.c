#include "io/archive/unpack.h"

#include <stdlib.h>

#include "io/archive/contents.h"
#include "io/archive/orphans.h"

struct choice {
    char *path;
    const char *name; /* as it was given */
    bool is_met;
};

struct unpacker {
    const struct gc_unpack_options *options;
    struct gc_decompressor *from;
    struct gc_restore_counts *counts;
    struct choice *choices; /* sorted, with no path twice */
    size_t choice_count;
    struct gc_set parent_modes; /* of the private directories that were not chosen */
    struct gc_owners owners;
    struct gc_contents contents;
    struct gc_restorer *restorer; /* opened for the first member, so a wrong file leaves no trace */
    struct gc_orphans orphans;
};

static void count_failure(void *context)
{
    struct unpacker *unpacker = context;

    unpacker->counts->failed++;
    unpacker->options->restore.reports.failed();
}

/* Choosing */

static int by_path(const void *a, const void *b)
{
    return strcmp(((const struct choice *)a)->path, ((const struct choice *)b)->path);
}

static gc_status take_choices(struct unpacker *unpacker)
{
    const struct gc_unpack_options *options = unpacker->options;
    struct choice *choices = unpacker->choices = calloc(options->name_count + 1, sizeof *choices);
    size_t *count = &unpacker->choice_count, kept = 0;
    struct gc_name path;

    if (!choices)
        return gc_fail_memory();
    for (; *count < options->name_count; ++*count) {
        const char *name = choices[*count].name = options->names[*count];
        gc_status status = *name ? gc_member_path(&path, name)
                                 : gc_fail(GC_ERR_ARGUMENT, "the name of a member is empty");
        if (status != GC_OK)
            return status;
        if (!(choices[*count].path = strdup(path.text)))
            return gc_fail_memory();
    }
    qsort(choices, *count, sizeof *choices, by_path);
    for (size_t i = 0; i < *count; i++)
        if (kept > 0 && by_path(&choices[kept - 1], &choices[i]) == 0)
            free(choices[i].path);
        else
            choices[kept++] = choices[i];
    *count = kept;
    return GC_OK;
}

static bool is_chosen(struct unpacker *unpacker, const struct gc_member *member)
{
    struct gc_name path;
    bool chosen = unpacker->choice_count == 0;

    if (chosen || gc_member_path(&path, member->name) != GC_OK)
        return chosen;
    for (char *end = path.text + path.length;;) {
        *end = '\0';
        struct choice *choice = bsearch(&(struct choice){.path = path.text}, unpacker->choices,
                                        unpacker->choice_count, sizeof *choice, by_path);
        if (choice)
            chosen = choice->is_met = true;
        if (end == path.text)
            return chosen;
        char *slash = strrchr(path.text, '/');
        end = slash ? slash : path.text;
    }
}

static void report_unmet(struct unpacker *unpacker)
{
    for (size_t i = 0; i < unpacker->choice_count; i++)
        if (!unpacker->choices[i].is_met) {
            gc_explain("%s is not in the archive", unpacker->choices[i].name);
            count_failure(unpacker);
        }
}

/* Unpacking */

static gc_status restore_member(struct unpacker *unpacker)
{
    const struct gc_member *member = &unpacker->contents.member;
    bool is_orphan = false;

    gc_status status = gc_contents_enter(&unpacker->contents);
    if (status == GC_OK && !unpacker->restorer)
        status = gc_restorer_open(&unpacker->restorer, &unpacker->options->restore, unpacker->from,
                                  &unpacker->owners, &unpacker->parent_modes, unpacker->counts);
    if (status == GC_OK)
        status = gc_restorer_add(unpacker->restorer, member, &is_orphan);
    return status == GC_OK && is_orphan ? gc_orphans_add(&unpacker->orphans, member) : status;
}

/* A member below a private directory must stay private, even if that directory is not chosen. */
static gc_status pass_over(struct unpacker *unpacker, const struct gc_member *member)
{
    uint64_t mode = (member->mode & ACCESSPERMS) | S_IRWXU;
    bool is_public = (mode & 055) == 055;
    struct gc_name path;
    struct gc_id id;

    if (member->type != GC_MEMBER_DIRECTORY || is_public ||
        gc_member_path(&path, member->name) != GC_OK)
        return GC_OK;
    gc_status status = gc_id_of_name(&id, path.text, path.length);
    return status == GC_OK ? gc_set_exchange(&unpacker->parent_modes, id, &mode) : status;
}

static gc_status take_members(struct unpacker *unpacker)
{
    const struct gc_unpack_options *options = unpacker->options;
    struct gc_contents *contents = &unpacker->contents;
    gc_status status = take_choices(unpacker);
    bool found;

    while (status == GC_OK && (status = gc_contents_next(contents, &found)) == GC_OK && found)
        if (!is_chosen(unpacker, &contents->member))
            status = pass_over(unpacker, &contents->member);
        else
            status = options->list ? options->list(options->context, &contents->member)
                                   : restore_member(unpacker);
    if (status == GC_OK && !options->list && options->name_count == 0)
        status = gc_contents_check_end(contents);
    if (status == GC_OK)
        status = gc_decompressor_finish(unpacker->from);
    if (status != GC_OK)
        return status;
    report_unmet(unpacker);
    return gc_orphans_restore(&unpacker->orphans, unpacker->restorer, unpacker->from,
                              &unpacker->owners, count_failure, unpacker);
}

gc_status gc_unpack(struct gc_decompressor_options stored, const struct gc_unpack_options *options,
                    struct gc_restore_counts *counts)
{
    struct unpacker unpacker = {.options = options, .counts = counts};

    gc_owners_init(&unpacker.owners, options->numeric_owners);
    stored.passes_other_data = true;
    gc_status status = gc_decompressor_create(&unpacker.from, &stored);
    if (status == GC_OK)
        status = gc_contents_open(&unpacker.contents, unpacker.from, &unpacker.owners);
    if (status == GC_OK)
        status = stored.audits ? gc_contents_audit(&unpacker.contents) : take_members(&unpacker);
    status = gc_restorer_close(unpacker.restorer, status);
    gc_set_clear(&unpacker.parent_modes);
    gc_orphans_release(&unpacker.orphans);
    gc_contents_close(&unpacker.contents);
    gc_decompressor_destroy(unpacker.from);
    for (size_t i = 0; i < unpacker.choice_count; i++)
        free(unpacker.choices[i].path);
    free(unpacker.choices);
    return status;
}
