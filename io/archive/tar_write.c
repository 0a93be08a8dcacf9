#include <ctype.h>

#include "io/archive/acl.h"
#include "io/archive/tar.h"
#include "io/tree/name.h"

static bool has_holes(const struct gc_member *member)
{
    return member->type == GC_MEMBER_FILE && gc_member_data_size(member) < member->size;
}

static void describe_holes(struct archive_entry *entry, const struct gc_member *member)
{
    for (size_t i = 0; i < member->region_count; i++)
        gc_la.entry_sparse_add_entry(entry, (int64_t)member->regions[i].offset,
                                     (int64_t)member->regions[i].size);
    if (member->region_count == 0) /* with no region at all, it would not count as sparse */
        gc_la.entry_sparse_add_entry(entry, (int64_t)member->size, 0);
}

static gc_status describe(struct archive_entry *entry, const struct gc_member *member,
                          struct gc_owners *owners)
{
    struct gc_attribute attribute;
    gc_status status = GC_OK;

    gc_la.entry_copy_pathname(entry, member->name);
    gc_la.entry_set_mode(entry, gc_member_format(member) | member->mode);
    gc_la.entry_set_uid(entry, member->uid);
    gc_la.entry_set_gid(entry, member->gid);
    gc_la.entry_copy_uname(entry, member->user);
    gc_la.entry_copy_gname(entry, member->group);
    gc_la.entry_set_mtime(entry, member->modified.tv_sec, member->modified.tv_nsec);
    gc_la.entry_set_size(entry, member->type == GC_MEMBER_FILE ? (int64_t)member->size : 0);
    if (has_holes(member))
        describe_holes(entry, member);
    else if (member->type == GC_MEMBER_HARD_LINK)
        gc_la.entry_copy_hardlink(entry, member->target);
    else if (member->type == GC_MEMBER_SYMLINK)
        gc_la.entry_copy_symlink(entry, member->target);
    else if (gc_member_is_device(member))
        gc_la.entry_set_rdev(entry, member->size);

    for (size_t at = 0; status == GC_OK && gc_attribute_next(member, &at, &attribute);)
        if (gc_is_acl(&attribute))
            status = gc_acl_to_entry(entry, &attribute, owners);
        else
            gc_la.entry_xattr_add_entry(entry, attribute.name, attribute.value, attribute.size);
    return status;
}

/* Refuses all bytes once *context is NULL, so that closing does not pad out the missing data. */
static la_ssize_t collect(struct archive *archive, void *context, const void *bytes, size_t size)
{
    struct gc_buffer **out = context;

    (void)archive;
    return *out && gc_buffer_append(*out, bytes, size) == GC_OK ? (la_ssize_t)size : -1;
}

/* A warning means a name that is not UTF-8, which is stored as it is and marked as binary. */
static bool write_entry(struct archive *archive, struct archive_entry *entry,
                        struct gc_buffer **out)
{
    return gc_la.write_set_format_pax(archive) == ARCHIVE_OK &&
           gc_la.write_set_format_option(archive, "pax", "xattrheader", "SCHILY") == ARCHIVE_OK &&
           gc_la.write_set_bytes_per_block(archive, 0) == ARCHIVE_OK &&
           gc_la.write_open(archive, out, NULL, collect, NULL) == ARCHIVE_OK &&
           gc_la.write_header(archive, entry) >= ARCHIVE_WARN &&
           gc_la.write_data(archive, "", 0) == 0; /* writes the map of regions */
}

/* An archive object for each header lets any thread make any header. */
static gc_status write_headers(struct gc_buffer *out, const struct gc_member *member,
                               struct gc_owners *owners)
{
    locale_t before = uselocale(gc_utf8_locale());
    struct archive *archive = gc_la.write_new();
    struct archive_entry *entry = gc_la.entry_new();

    gc_status status = archive && entry ? describe(entry, member, owners) : gc_fail_memory();
    if (status == GC_OK && !write_entry(archive, entry, &out))
        status = gc_fail(GC_ERR_UNSUPPORTED, "%s", gc_libarchive_failure(archive));
    out = NULL;
    gc_la.entry_free(entry);
    gc_la.write_free(archive);
    uselocale(before);
    return status;
}

/*
 * libarchive repeats any name that is not ASCII in a pax header. bsdtar then normalises it if it is
 * UTF-8, and GNU tar warns of the mark that it gets if not. Both take the ustar fields as they are.
 * So where a name fits its field, libarchive is given a stand-in, and the field is then set right.
 */
enum { NAME_AT = 0, CHECKSUM_AT = 148, CHECKSUM_SIZE = 8, TARGET_AT = 157, FIELD_SIZE = 100 };

static const char *stand_in(char field[FIELD_SIZE], const char *text)
{
    size_t length = strlen(text);

    if (length + 1 >= FIELD_SIZE) /* a directory gains a slash */
        return text;
    for (size_t i = 0; i <= length; i++)
        field[i] = (char)(isascii(text[i]) ? text[i] : '_');
    return strcmp(field, text) == 0 ? text : field;
}

static void set_field(uint8_t header[GC_TAR_BLOCK], size_t at, const char *text)
{
    unsigned sum = 0;

    memcpy(header + at, text, strnlen(text, FIELD_SIZE));
    memset(header + CHECKSUM_AT, ' ', CHECKSUM_SIZE);
    for (size_t i = 0; i < GC_TAR_BLOCK; i++)
        sum += header[i];
    snprintf((char *)header + CHECKSUM_AT, CHECKSUM_SIZE, "%06o", sum);
}

gc_status gc_tar_write_header(struct gc_buffer *out, const struct gc_member *member,
                              struct gc_owners *owners)
{
    struct gc_member given = *member;
    char name[FIELD_SIZE], target[FIELD_SIZE];

    if (!has_holes(member)) { /* whose name is always in the pax header */
        given.name = stand_in(name, member->name);
        given.target = stand_in(target, member->target);
    }
    gc_status status = write_headers(out, &given, owners);
    if (status == GC_OK && given.name != member->name)
        set_field(out->data + out->size - GC_TAR_BLOCK, NAME_AT, member->name);
    if (status == GC_OK && given.target != member->target)
        set_field(out->data + out->size - GC_TAR_BLOCK, TARGET_AT, member->target);
    return status;
}

bool gc_tar_keeps_name(const struct gc_buffer *headers, const struct gc_member *member)
{
    char record[PATH_MAX + 32];

    if (!has_holes(member))
        return true;
    snprintf(record, sizeof record, " GNU.sparse.name=%s\n", member->name);
    return memmem(headers->data, headers->size, record, strlen(record)) != NULL;
}
