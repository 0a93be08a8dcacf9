#include "io/archive/capture.h"

#include <linux/limits.h>
#include <stdlib.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "io/archive/tar.h"
#include "io/file/descriptor.h"

enum { USUAL_HEADERS_SIZE = 3 * GC_TAR_BLOCK };

static gc_status fail_to_read(const struct gc_capture *capture)
{
    return gc_fail_errno("cannot read %s", capture->found.path);
}

/* The data */

/* `offset` counts the bytes of the regions alone. */
static gc_status read_data(const struct gc_capture *capture, uint8_t *buffer, size_t size,
                           uint64_t offset)
{
    gc_status status = GC_OK;

    for (const struct gc_region *region = capture->member.regions; status == GC_OK && size > 0;
         region++) {
        uint64_t skipped = gc_min(offset, region->size);
        size_t step = gc_min(size, region->size - skipped);
        status = gc_input_read_at(&capture->input, buffer, step, region->offset + skipped);
        offset -= skipped;
        buffer += step;
        size -= step;
    }
    return status;
}

static gc_status read_large(struct gc_capture *capture, uint8_t *buffer, size_t size,
                            uint64_t offset)
{
    const struct gc_capture_rules *rules = capture->rules;
    const char *result = "the archive has zeros in place of some of it";

    gc_status status = read_data(capture, buffer, size, offset);
    if (status != GC_OK)
        memset(buffer, 0, size);
    else if ((status = gc_input_check_size(&capture->input)) != GC_OK)
        result = "the archive has it at its earlier size";
    if (status == GC_OK || !rules->tolerate)
        return status;
    if (!atomic_exchange(&capture->has_failed, true)) {
        gc_explain("%s; %s", gc_failure(), result);
        rules->tolerate(rules->context);
    }
    return GC_OK;
}

static gc_status read_part(struct gc_part *part, uint8_t *buffer, size_t size, uint64_t offset)
{
    struct gc_capture *capture = (struct gc_capture *)part;
    const struct gc_buffer *head = &capture->head;
    uint64_t end = head->size + (capture->input.source ? gc_member_data_size(&capture->member) : 0);
    size_t held = gc_min(size, head->size - gc_min(offset, head->size));
    size_t stored = gc_min(size, end - gc_min(offset, end));

    if (held > 0)
        memcpy(buffer, head->data + offset, held);
    memset(buffer + stored, 0, size - stored);
    if (stored == held)
        return GC_OK;
    return read_large(capture, buffer + held, stored - held, offset + held - head->size);
}

static gc_status read_small(struct gc_capture *capture, size_t size)
{
    struct gc_buffer *head = &capture->head;

    gc_status status = gc_buffer_reserve(head, size);
    if (status == GC_OK)
        status = read_data(capture, head->data + head->size, size, 0);
    if (status == GC_OK)
        status = gc_input_check_size(&capture->input);
    head->size += status == GC_OK ? size : 0;
    gc_input_close(&capture->input);
    return status;
}

/* What describes it */

/* Finds the first region at or after `from`. GNU tar needs whole blocks in all but the last. */
static bool find_region(struct gc_region *region, int fd, uint64_t from, uint64_t size)
{
    off_t start = lseek(fd, (off_t)from, SEEK_DATA);
    off_t end = start < 0 ? -1 : lseek(fd, start, SEEK_HOLE);

    if (end < 0) {
        *region = (struct gc_region){from, errno == ENXIO ? 0 : size - from};
        return errno == ENXIO || errno == EINVAL || errno == EOPNOTSUPP;
    }
    region->offset = gc_min(gc_round_down((uint64_t)start, GC_TAR_BLOCK), size);
    region->size = gc_min(gc_round_up((uint64_t)end, GC_TAR_BLOCK), size) - region->offset;
    return true;
}

static gc_status find_regions(struct gc_capture *capture)
{
    const struct stat *file = &capture->input.stat;
    struct gc_member *member = &capture->member;
    bool may_have_holes = file->st_blocks * S_BLKSIZE < file->st_size;
    gc_status status = GC_OK;

    for (uint64_t at = 0; status == GC_OK && at < member->size; member->region_count++) {
        struct gc_region region = {at, member->size - at};
        if (may_have_holes && member->region_count + 1 < GC_MAX_REGIONS &&
            !find_region(&region, capture->input.fd, at, member->size))
            return fail_to_read(capture);
        if (region.size == 0)
            break;
        status = gc_buffer_append(&capture->regions, &region, sizeof region);
        at = region.offset + region.size;
    }
    member->regions = (struct gc_region *)capture->regions.data;
    return status;
}

static ssize_t list_attributes(const struct gc_capture *capture, char *names, size_t size)
{
    if (capture->input.source)
        return flistxattr(capture->input.fd, names, size);
    return (gc_id_is_set(capture->found.link) ? listxattr : llistxattr)(capture->found.path, names,
                                                                        size);
}

static ssize_t get_attribute(const struct gc_capture *capture, const char *name, void *value)
{
    if (capture->input.source)
        return fgetxattr(capture->input.fd, name, value, XATTR_SIZE_MAX);
    return (gc_id_is_set(capture->found.link) ? getxattr : lgetxattr)(capture->found.path, name,
                                                                      value, XATTR_SIZE_MAX);
}

static gc_status read_listed_attributes(struct gc_capture *capture, char *names, char *value)
{
    ssize_t names_size = list_attributes(capture, names, XATTR_LIST_MAX);
    gc_status status = names_size < 0 ? fail_to_read(capture) : GC_OK;

    for (char *name = names; status == GC_OK && name < names + names_size;
         name += strlen(name) + 1) {
        ssize_t size = get_attribute(capture, name, value);
        if (size >= 0)
            status = gc_attribute_append(&capture->attributes,
                                         (struct gc_attribute){name, value, (size_t)size});
        else if (errno != ENODATA)
            status = gc_fail_errno("cannot read %s of %s", name, capture->found.path);
        if (capture->attributes.size > GC_MAX_ATTRIBUTES_SIZE)
            status = gc_fail(GC_ERR_UNSUPPORTED, "%s has more than 256 KiB of extended attributes",
                             capture->found.path);
    }
    capture->member.attributes = capture->attributes.data;
    capture->member.attributes_size = capture->attributes.size;
    return status;
}

/* Whether a failure to list them means that there are none. For a file, rclone says so with EIO. */
static bool lacks_attributes(const struct gc_capture *capture)
{
    return errno == EOPNOTSUPP || errno == ENOSYS ||
           (errno == EIO && capture->input.source && gc_is_on_fuse(capture->input.fd));
}

static gc_status read_attributes(struct gc_capture *capture)
{
    ssize_t size = list_attributes(capture, NULL, 0);

    if (size <= 0)
        return size == 0 || lacks_attributes(capture) ? GC_OK : fail_to_read(capture);
    char *buffer = malloc(XATTR_LIST_MAX + XATTR_SIZE_MAX);
    gc_status status = buffer ? read_listed_attributes(capture, buffer, buffer + XATTR_LIST_MAX)
                              : gc_fail_memory();
    free(buffer);
    return status;
}

static gc_status set_target(struct gc_capture *capture, const char *text, size_t length)
{
    free(capture->target);
    capture->member.target = capture->target = strndup(text, length);
    return capture->target ? GC_OK : gc_fail_memory();
}

static gc_status read_link(struct gc_capture *capture)
{
    char text[PATH_MAX];
    ssize_t length = readlink(capture->found.path, text, sizeof text);

    if (length == sizeof text)
        errno = ENAMETOOLONG;
    return length < 0 || length == sizeof text ? fail_to_read(capture)
                                               : set_target(capture, text, (size_t)length);
}

static void describe(struct gc_capture *capture, const struct stat *file)
{
    struct gc_member *member = &capture->member;

    *member = (struct gc_member){.type = gc_member_type_of(file->st_mode),
                                 .mode = file->st_mode & ALLPERMS,
                                 .uid = file->st_uid,
                                 .gid = file->st_gid,
                                 .modified = file->st_mtim,
                                 .name = member->name,
                                 .target = "",
                                 .user = capture->user,
                                 .group = capture->group};
    if (member->type == GC_MEMBER_FILE || gc_member_is_device(member))
        member->size = S_ISREG(file->st_mode) ? (uint64_t)file->st_size : file->st_rdev;
    gc_owner_name(&capture->rules->owners, GC_OWNER_USER, member->uid, capture->user);
    gc_owner_name(&capture->rules->owners, GC_OWNER_GROUP, member->gid, capture->group);
}

static bool is_small(const struct gc_capture *capture)
{
    return gc_member_data_size(&capture->member) <= capture->rules->small_size;
}

static gc_status write_headers(struct gc_capture *capture)
{
    struct gc_member *member = &capture->member;
    uint64_t room = USUAL_HEADERS_SIZE + (is_small(capture) ? gc_member_data_size(member) : 0);

    capture->head.size = 0;
    gc_status status = gc_buffer_reserve(&capture->head, room);
    return status == GC_OK ? gc_tar_write_header(&capture->head, member, &capture->rules->owners)
                           : status;
}

static gc_status fill_holes(struct gc_capture *capture)
{
    struct gc_region whole = {0, capture->member.size};

    capture->regions.size = 0;
    gc_status status = gc_buffer_append(&capture->regions, &whole, sizeof whole);
    capture->member.regions = (struct gc_region *)capture->regions.data;
    capture->member.region_count = 1;
    return status == GC_OK ? write_headers(capture) : status;
}

static gc_status make_head(struct gc_capture *capture)
{
    struct gc_member *member = &capture->member;

    gc_status status = write_headers(capture);
    if (status == GC_OK && !gc_tar_keeps_name(&capture->head, member))
        status = fill_holes(capture);
    if (status != GC_OK)
        return gc_fail(status, "cannot pack %s: %s", capture->found.path, gc_failure());

    uint64_t size = gc_member_data_size(member);
    capture->part.size = member->length = capture->head.size + gc_round_up(size, GC_TAR_BLOCK);
    return capture->input.source && is_small(capture) ? read_small(capture, size) : GC_OK;
}

gc_status gc_capture_read(struct gc_capture *capture, struct gc_entry_opener *opener)
{
    const struct stat *file = &capture->found.stat;
    gc_status status = GC_OK;

    if (S_ISREG(file->st_mode)) {
        struct gc_entry entry;
        gc_entry_init(&entry, &capture->found);
        if ((status = gc_entry_open(opener, &entry, &capture->input)) != GC_OK)
            return status;
        capture->input.name = capture->input.file.name = capture->found.path;
        file = &capture->input.stat;
    }
    describe(capture, file);
    if (S_ISREG(file->st_mode) || S_ISLNK(file->st_mode))
        status = S_ISREG(file->st_mode) ? find_regions(capture) : read_link(capture);
    if (status == GC_OK)
        status = read_attributes(capture);
    return status == GC_OK ? make_head(capture) : status;
}

gc_status gc_capture_as_link(struct gc_capture *capture, const char *target)
{
    gc_input_close(&capture->input);
    gc_buffer_free(&capture->head);
    describe(capture, &capture->found.stat);
    capture->member.type = GC_MEMBER_HARD_LINK;
    capture->member.size = 0;

    gc_status status = set_target(capture, target, strlen(target));
    return status == GC_OK ? make_head(capture) : status;
}

static void destroy(struct gc_part *part)
{
    struct gc_capture *capture = (struct gc_capture *)part;

    gc_input_close(&capture->input);
    gc_buffer_free(&capture->head);
    gc_buffer_free(&capture->attributes);
    gc_buffer_free(&capture->regions);
    free(capture->target);
    free(capture);
}

struct gc_capture *gc_capture_create(struct gc_capture_rules *rules,
                                     const struct gc_walk_entry *found, const char *name)
{
    struct gc_capture *capture = malloc(sizeof *capture + strlen(found->path) + strlen(name) + 2);

    if (!capture)
        return NULL;
    *capture = (struct gc_capture){
        .part = {.read = read_part, .destroy = destroy}, .rules = rules, .found = *found};
    char *name_copy = stpcpy(capture->text, found->path) + 1;
    capture->found.path = capture->text;
    capture->member.name = memcpy(name_copy, name, strlen(name) + 1);
    return capture;
}
