/*
 * libarchive is fed one block at a time, so it never holds more than the headers that it asked for.
 * It is then told to skip the data, which shows how long that is. So we keep the stream to
 * ourselves, and can read headers at any offset.
 *
 * In the C locale, libarchive gives every name as the bytes that were stored. In a UTF-8 locale it
 * would normalise them.
 */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#include "io/archive/acl.h"
#include "io/archive/tar.h"

#define MAX_MEMBER_SIZE ((uint64_t)1 << 50)

static const char *name_of(const struct gc_tar_reader *reader)
{
    return gc_decompressor_options(reader->from)->stored.name;
}

static la_ssize_t feed(struct archive *archive, void *context, const void **bytes)
{
    struct gc_tar_reader *reader = context;
    size_t got = 0;

    (void)archive;
    if (reader->is_skipping || reader->fed >= GC_MAX_HEADERS_SIZE)
        return -1;
    gc_outcome_save(&reader->outcome,
                    gc_decompressor_read(reader->from, reader->block, GC_TAR_BLOCK, &got));
    *bytes = reader->block;
    reader->ran_out = got < GC_TAR_BLOCK;
    if (reader->ran_out)
        return reader->outcome.status == GC_OK ? 0 : -1;
    reader->fed += GC_TAR_BLOCK;
    return GC_TAR_BLOCK;
}

static la_int64_t note_skip(struct archive *archive, void *context, la_int64_t size)
{
    struct gc_tar_reader *reader = context;

    (void)archive;
    if (!reader->is_skipping || (uint64_t)size > MAX_MEMBER_SIZE - reader->skipped)
        return 0;
    reader->skipped += (uint64_t)size;
    return size;
}

static void close_archive(struct gc_tar_reader *reader)
{
    if (reader->archive)
        gc_la.read_free(reader->archive);
    reader->archive = NULL;
}

void gc_tar_reader_release(struct gc_tar_reader *reader)
{
    close_archive(reader);
    gc_buffer_free(&reader->name);
    gc_buffer_free(&reader->attributes);
    gc_buffer_free(&reader->regions);
}

static gc_status refuse(const struct gc_tar_reader *reader, uint64_t offset, const char *reason)
{
    return gc_fail(GC_ERR_FORMAT, "%s: the tar header at byte %" PRIu64 " is not valid: %s",
                   name_of(reader), offset, reason);
}

static gc_status explain_failure(const struct gc_tar_reader *reader, uint64_t offset)
{
    if (reader->outcome.status != GC_OK)
        return gc_outcome_restore(&reader->outcome);
    if (offset == 0 && !reader->is_recognised)
        return gc_fail(GC_ERR_FORMAT, "%s holds no tar archive, plain or compressed with zstd",
                       name_of(reader));
    if (reader->ran_out)
        return gc_fail(GC_ERR_FORMAT, "%s: the tar archive in it is cut short", name_of(reader));
    return refuse(reader, offset,
                  reader->fed >= GC_MAX_HEADERS_SIZE ? "it is longer than 8 MiB"
                                                     : gc_libarchive_failure(reader->archive));
}

/* Returns libarchive's result. Its warning about a name that is not ASCII is no failure. */
static int next_header(struct gc_tar_reader *reader, bool is_first, struct archive_entry **entry)
{
    struct archive *archive = reader->archive;

    if (is_first && (gc_la.read_support_format_tar(archive) != ARCHIVE_OK ||
                     gc_la.read_open2(archive, reader, NULL, feed, note_skip, NULL) != ARCHIVE_OK))
        return ARCHIVE_FATAL;
    reader->is_recognised = reader->fed > 0 || !is_first;

    int64_t start = gc_la.filter_bytes(archive, 0);
    int result = gc_la.read_next_header(archive, entry);
    if (result == ARCHIVE_WARN && gc_la.error_number(archive) == EILSEQ)
        result = ARCHIVE_OK;
    if (result == ARCHIVE_OK && (uint64_t)(gc_la.filter_bytes(archive, 0) - start) != reader->fed)
        return ARCHIVE_FATAL;
    return result;
}

/* From an entry to a member */

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static gc_status take_name(struct gc_tar_reader *reader, struct gc_member *member, const char *name)
{
    size_t length = strlen(name);

    while (length > 1 && name[length - 1] == '/')
        length--;
    reader->name.size = 0;
    gc_status status = gc_buffer_reserve(&reader->name, length + 1);
    if (status == GC_OK)
        *(char *)mempcpy(reader->name.data, name, length) = '\0';
    member->name = (char *)reader->name.data;
    return status;
}

/* GNU tar and libarchive both write %XX in an attribute's name, but libarchive does not read it. */
static void unescape(char *name)
{
    char *end = name;

    for (; *name; name++) {
        bool is_escape = *name == '%' && isxdigit((uint8_t)name[1]) && isxdigit((uint8_t)name[2]);
        *end++ = (char)(is_escape ? strtol((char[]){name[1], name[2], '\0'}, NULL, 16) : *name);
        name += is_escape ? 2 : 0;
    }
    *end = '\0';
}

static gc_status take_attributes(struct gc_tar_reader *reader, struct gc_member *member,
                                 struct archive_entry *entry)
{
    struct gc_attribute attribute;
    gc_status status = GC_OK;

    reader->attributes.size = 0;
    gc_la.entry_xattr_reset(entry);
    while (status == GC_OK && gc_la.entry_xattr_next(entry, &attribute.name, &attribute.value,
                                                     &attribute.size) == ARCHIVE_OK) {
        char *name = strdup(attribute.name);
        if (!name)
            return gc_fail_memory();
        unescape(name);
        attribute.name = name;
        status = gc_attribute_append(&reader->attributes, attribute);
        free(name);
    }
    if (status == GC_OK)
        status = gc_acls_from_entry(&reader->attributes, &member->mode, entry, reader->owners);
    member->attributes = reader->attributes.data;
    member->attributes_size = reader->attributes.size;
    return status;
}

/* libarchive keeps only the regions that are in order and within the file. */
static gc_status take_regions(struct gc_tar_reader *reader, struct gc_member *member,
                              struct archive_entry *entry)
{
    struct gc_buffer *regions = &reader->regions;
    gc_status status = GC_OK;
    la_int64_t offset, size;

    regions->size = 0;
    if (gc_la.entry_sparse_reset(entry) == 0 && reader->skipped > 0)
        status = gc_buffer_append(regions, &(struct gc_region){0, member->size},
                                  sizeof(struct gc_region));
    while (status == GC_OK && gc_la.entry_sparse_next(entry, &offset, &size) == ARCHIVE_OK)
        status = gc_buffer_append(regions, &(struct gc_region){(uint64_t)offset, (uint64_t)size},
                                  sizeof(struct gc_region));
    member->regions = (struct gc_region *)regions->data;
    member->region_count = regions->size / sizeof(struct gc_region);
    if (status == GC_OK &&
        gc_round_up(gc_member_data_size(member), GC_TAR_BLOCK) != reader->skipped)
        return refuse(reader, member->offset, "its map of holes does not fit its data");
    return status;
}

static gc_status take_member(struct gc_tar_reader *reader, struct gc_member *member,
                             struct archive_entry *entry, uint64_t offset)
{
    const char *link = gc_la.entry_hardlink(entry);
    uint64_t uid = (uint64_t)gc_la.entry_uid(entry), gid = (uint64_t)gc_la.entry_gid(entry);
    mode_t mode = gc_la.entry_mode(entry);

    *member = (struct gc_member){
        .type = link ? GC_MEMBER_HARD_LINK : gc_member_type_of(mode),
        .mode = mode & ALLPERMS,
        .uid = (uint32_t)uid,
        .gid = (uint32_t)gid,
        .modified = {gc_la.entry_mtime(entry), gc_la.entry_mtime_nsec(entry)},
        .target = or_empty(link            ? link
                           : S_ISLNK(mode) ? gc_la.entry_symlink(entry)
                                           : NULL),
        .user = or_empty(gc_la.entry_uname(entry)),
        .group = or_empty(gc_la.entry_gname(entry)),
        .offset = offset,
    };
    if (member->type == GC_MEMBER_FILE)
        member->size = (uint64_t)gc_la.entry_size(entry);
    else if (gc_member_is_device(member))
        member->size = gc_la.entry_rdev(entry);

    reader->is_skipping = true;
    if (gc_la.read_data_skip(reader->archive) != ARCHIVE_OK || !member->type ||
        uid >= GC_NO_OWNER || gid >= GC_NO_OWNER ||
        (member->type == GC_MEMBER_FILE && member->size > MAX_MEMBER_SIZE))
        return refuse(reader, offset, "its type, size or owner is out of range");
    member->length = reader->fed + reader->skipped;

    gc_status status = take_name(reader, member, or_empty(gc_la.entry_pathname(entry)));
    if (status == GC_OK)
        status = take_attributes(reader, member, entry);
    return status == GC_OK && member->type == GC_MEMBER_FILE ? take_regions(reader, member, entry)
                                                             : status;
}

gc_status gc_tar_read_header(struct gc_tar_reader *reader, uint64_t offset,
                             struct gc_member *member, bool *found)
{
    bool is_first = !reader->archive;
    struct archive_entry *entry;

    *found = false;
    gc_status status = gc_libarchive_load();
    if (status != GC_OK || (status = gc_decompressor_seek(reader->from, offset)) != GC_OK)
        return status;
    if (is_first && !(reader->archive = gc_la.read_new()))
        return gc_fail_memory();
    reader->fed = reader->skipped = 0;
    reader->is_skipping = reader->ran_out = false;

    int result = next_header(reader, is_first, &entry);
    if (result == ARCHIVE_OK)
        status = take_member(reader, member, entry, offset);
    else if (result != ARCHIVE_EOF || reader->fed == 0 || reader->outcome.status != GC_OK)
        status = explain_failure(reader, offset);
    *found = status == GC_OK && result == ARCHIVE_OK;
    if (!*found)
        close_archive(reader);
    return status;
}
