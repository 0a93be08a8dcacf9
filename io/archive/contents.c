#include "io/archive/contents.h"

#include <openssl/evp.h>
#include <openssl/sha.h>

static const char *archive_name(const struct gc_contents *contents)
{
    return gc_decompressor_options(contents->tar.from)->stored.name;
}

static gc_status open_index(struct gc_contents *contents)
{
    return gc_index_open(&contents->index, gc_decompressor_skippable(contents->tar.from),
                         archive_name(contents));
}

gc_status gc_contents_open(struct gc_contents *contents, struct gc_decompressor *from,
                           struct gc_owners *owners)
{
    *contents = (struct gc_contents){.tar = {.from = from, .owners = owners}};
    return open_index(contents);
}

void gc_contents_close(struct gc_contents *contents)
{
    gc_index_close(contents->index);
    gc_tar_reader_release(&contents->tar);
    gc_buffer_free(&contents->records[0]);
    gc_buffer_free(&contents->records[1]);
}

gc_status gc_contents_next(struct gc_contents *contents, bool *found)
{
    struct gc_member *member = &contents->member;

    gc_status status =
        contents->index ? gc_index_next(contents->index, member, found)
                        : gc_tar_read_header(&contents->tar, contents->next_offset, member, found);
    if (*found)
        contents->next_offset = member->offset + member->length;
    return status;
}

gc_status gc_contents_enter(struct gc_contents *contents)
{
    struct gc_buffer *listed = &contents->records[0], *stored = &contents->records[1];
    const struct gc_member claimed = contents->member;
    bool found = false;

    if (!contents->index)
        return GC_OK;
    gc_status status = gc_index_record(listed, &claimed);
    if (status == GC_OK)
        status = gc_tar_read_header(&contents->tar, claimed.offset, &contents->member, &found);
    if (found)
        status = gc_index_record(stored, &contents->member);
    if (status != GC_OK || (found && listed->size == stored->size &&
                            !memcmp(listed->data, stored->data, listed->size)))
        return status;
    return gc_fail(GC_ERR_FORMAT, "%s: the index does not agree with the tar header of %s",
                   archive_name(contents), claimed.name);
}

gc_status gc_contents_check_end(struct gc_contents *contents)
{
    bool found = false;

    gc_status status = contents->index ? gc_tar_read_header(&contents->tar, contents->next_offset,
                                                            &contents->member, &found)
                                       : GC_OK;
    return found ? gc_fail(GC_ERR_FORMAT, "%s: the index leaves out %s", archive_name(contents),
                           contents->member.name)
                 : status;
}

/* The index comes last in a pipe, so the two lists are compared by digest. */
static gc_status digest_members(struct gc_contents *contents, uint8_t digest[SHA256_DIGEST_LENGTH])
{
    struct gc_buffer *record = &contents->records[0];
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    bool works = context && EVP_DigestInit_ex(context, EVP_sha256(), NULL), found;
    gc_status status = GC_OK;

    while (works && (status = gc_contents_next(contents, &found)) == GC_OK && found &&
           (status = gc_index_record(record, &contents->member)) == GC_OK)
        works = EVP_DigestUpdate(context, record->data, record->size);
    works = works && EVP_DigestFinal_ex(context, digest, NULL);
    EVP_MD_CTX_free(context);
    return works ? status : gc_fail_libcrypto("cannot compute SHA-256");
}

gc_status gc_contents_audit(struct gc_contents *contents)
{
    uint8_t stored[SHA256_DIGEST_LENGTH], listed[SHA256_DIGEST_LENGTH];

    gc_status status = digest_members(contents, stored);
    if (status == GC_OK)
        status = gc_decompressor_finish(contents->tar.from);
    if (status == GC_OK)
        status = open_index(contents);
    if (status != GC_OK || !contents->index || (status = digest_members(contents, listed)) != GC_OK)
        return status;
    return memcmp(stored, listed, sizeof stored) == 0
               ? GC_OK
               : gc_fail(GC_ERR_FORMAT, "%s: the index does not agree with the tar headers",
                         archive_name(contents));
}
