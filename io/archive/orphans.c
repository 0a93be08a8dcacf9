#include "io/archive/orphans.h"

#include <stdlib.h>

#include "io/archive/contents.h"

#define NONE UINT64_MAX

struct orphan {
    struct gc_member *link;
    uint64_t earlier; /* the index of another link to the same path */
    uint64_t source;  /* the offset of the last member of that path before the link */
};

static struct orphan *first_orphan(const struct gc_orphans *orphans)
{
    return (struct orphan *)orphans->list.data;
}

static size_t orphan_count(const struct gc_orphans *orphans)
{
    return orphans->list.size / sizeof(struct orphan);
}

static gc_status digest_path(struct gc_id *id, const char *name)
{
    struct gc_name path;

    gc_status status = gc_member_path(&path, name);
    return status == GC_OK ? gc_id_of_name(id, path.text, path.length) : status;
}

gc_status gc_orphans_add(struct gc_orphans *orphans, const struct gc_member *link)
{
    struct orphan orphan = {gc_member_copy(link), NONE, NONE};
    uint64_t index = orphan_count(orphans);
    struct gc_id target;

    gc_status status = orphan.link ? digest_path(&target, link->target) : gc_fail_memory();
    if (status == GC_OK) {
        gc_set_get(&orphans->targets, target, &orphan.earlier);
        status = gc_buffer_append(&orphans->list, &orphan, sizeof orphan);
    }
    if (status == GC_OK)
        return gc_set_exchange(&orphans->targets, target, &index);
    free(orphan.link);
    return status;
}

void gc_orphans_release(struct gc_orphans *orphans)
{
    for (size_t i = 0; i < orphan_count(orphans); i++)
        free(first_orphan(orphans)[i].link);
    gc_buffer_free(&orphans->list);
    gc_set_clear(&orphans->targets);
}

/* GNU tar stores a path that it is given twice as a link to itself, which changes nothing. */
static bool links_to_itself(const struct gc_member *member)
{
    struct gc_name name, target;

    return member->type == GC_MEMBER_HARD_LINK && gc_member_path(&name, member->name) == GC_OK &&
           gc_member_path(&target, member->target) == GC_OK && strcmp(name.text, target.text) == 0;
}

static gc_status find_sources(struct gc_orphans *orphans, struct gc_contents *contents)
{
    const struct gc_member *member = &contents->member;
    struct orphan *all = first_orphan(orphans);
    gc_status status;

    for (bool found; (status = gc_contents_next(contents, &found)) == GC_OK && found;) {
        bool has_data = member->type != GC_MEMBER_HARD_LINK && member->type != GC_MEMBER_DIRECTORY;
        uint64_t i = NONE;
        struct gc_id id;

        if (member->offset >= all[orphan_count(orphans) - 1].link->offset)
            break;
        if (links_to_itself(member))
            continue;
        if ((status = digest_path(&id, member->name)) == GC_OK)
            gc_set_get(&orphans->targets, id, &i);
        else if (status != GC_ERR_FORMAT)
            break;
        for (; i != NONE && all[i].link->offset > member->offset; i = all[i].earlier)
            all[i].source = has_data ? member->offset : NONE;
    }
    return status;
}

static int by_source(const void *first, const void *second)
{
    const struct orphan *a = first, *b = second;

    if (a->source != b->source)
        return a->source < b->source ? -1 : 1;
    return a->link->offset < b->link->offset ? -1 : 1;
}

/* Restores the orphan as a link to `sibling`, or if that is NULL, as its source. */
static gc_status adopt(const struct orphan *orphan, const struct orphan *sibling,
                       struct gc_restorer *restorer, struct gc_contents *contents, bool *is_orphan)
{
    struct gc_member member = *orphan->link;
    gc_status status = GC_OK;

    if (sibling) {
        member.target = sibling->link->name;
        return gc_restorer_add(restorer, &member, is_orphan);
    }
    for (bool found = true; status == GC_OK && found;)
        if ((status = gc_contents_next(contents, &found)) == GC_OK && found &&
            contents->member.offset == orphan->source) {
            status = gc_contents_enter(contents);
            member = contents->member;
            member.name = orphan->link->name;
            return status == GC_OK ? gc_restorer_add(restorer, &member, is_orphan) : status;
        }
    return status;
}

gc_status gc_orphans_restore(struct gc_orphans *orphans, struct gc_restorer *restorer,
                             struct gc_decompressor *from, struct gc_owners *owners,
                             void (*failed)(void *context), void *context)
{
    bool seekable = gc_decompressor_options(from)->stored.seekable;
    struct orphan *all = first_orphan(orphans), *last = NULL;
    size_t count = orphan_count(orphans);
    struct gc_contents contents;

    if (count == 0)
        return GC_OK;
    gc_status status = gc_contents_open(&contents, from, owners);
    if (status == GC_OK && seekable)
        status = find_sources(orphans, &contents);
    gc_contents_close(&contents);
    if (status != GC_OK)
        return status;

    qsort(all, count, sizeof *all, by_source);
    status = gc_contents_open(&contents, from, owners);
    for (struct orphan *orphan = all; status == GC_OK && orphan < all + count; orphan++) {
        bool is_orphan, has_sibling = last && last->source == orphan->source;
        status = gc_restorer_awaits(restorer, orphan->link, &is_orphan);
        if (is_orphan && orphan->source != NONE) {
            status = adopt(orphan, has_sibling ? last : NULL, restorer, &contents, &is_orphan);
            last = has_sibling ? last : orphan;
        }
        if (status == GC_OK && is_orphan) {
            gc_explain("cannot restore %s: it is a hard link to %s, which %s", orphan->link->name,
                       orphan->link->target,
                       seekable ? "is not a file that the archive could restore"
                                : "was not restored, and a pipe cannot be read again for its data");
            failed(context);
        }
    }
    gc_contents_close(&contents);
    return status;
}
