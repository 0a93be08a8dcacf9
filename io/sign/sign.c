#include "io/sign/sign.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/format/sshsig/sums.h"
#include "io/sign/files.h"
#include "io/tree/entry.h"
#include "io/tree/name.h"
#include "kernels/base/numbers.h"

enum { DESCRIPTORS_PER_OUTPUT = 4 };

/* An output that is written, and not yet committed. Zero it first, and release it either way. */
struct draft {
    struct gc_output output;
    int directory;
    bool has_directory;
    char path[PATH_MAX];
};

/* It replaces whatever entry has the draft's path: a link there is not followed. */
static gc_status write_draft(struct draft *draft, struct gc_sign *sign, const char *text,
                             size_t size, bool exclusive)
{
    struct gc_output_options options = sign->run.output;
    const char *leaf = gc_leaf_of(draft->path);
    char directory[PATH_MAX + 1];

    snprintf(directory, sizeof directory, "%.*s.", (int)(leaf - draft->path), draft->path);
    draft->directory = TEMP_FAILURE_RETRY(open(directory, O_PATH | O_DIRECTORY | O_CLOEXEC));
    draft->has_directory = draft->directory >= 0;
    if (!draft->has_directory)
        return gc_fail_to_create(draft->path);

    options.exclusive = exclusive;
    gc_status status =
        gc_output_open_entry(&draft->output, draft->directory, leaf, draft->path, &options);
    if (status != GC_OK)
        return status;
    sign->run.bytes_written += size;
    return draft->output.sink->write(draft->output.sink, (const uint8_t *)text, size);
}

static void release_draft(struct draft *draft)
{
    gc_output_release(&draft->output);
    if (draft->has_directory)
        close(draft->directory);
}

/* GnuPG and others name their files .sig too, and one of those cannot be made again here. */
static gc_status check_replaceable(const char *path)
{
    struct gc_input input = {0};
    struct stat old;
    char start[256] = "";

    if (lstat(path, &old) != 0)
        return errno == ENOENT ? GC_OK : gc_fail_errno("cannot read %s", path);
    if (!S_ISREG(old.st_mode) || old.st_size == 0)
        return GC_OK;
    gc_status status = gc_open_regular(&input, path, false);
    if (status == GC_OK)
        status = gc_source_read(input.source, (uint8_t *)start, sizeof start - 1, &(size_t){0});
    gc_input_close(&input);
    if (status != GC_OK || gc_sshsig_detect(start))
        return status;
    return gc_fail(GC_ERR_ARGUMENT, "%s exists and is not an SSH signature; -overwrite replaces it",
                   path);
}

static gc_status draft_signature(struct draft *draft, struct gc_sign *sign, const char *signed_path,
                                 const struct gc_signature *item)
{
    char text[GC_SSHSIG_MAX_TEXT_SIZE];
    size_t size = gc_sshsig_format(text, &sign->signer.blob, sign->run.namespace, GC_SHA512, item);

    gc_status status = gc_path_join(draft->path, "", signed_path, GC_SSHSIG_SUFFIX);
    if (status == GC_OK)
        status = write_draft(draft, sign, text, size, false);
    return status == GC_OK && !sign->overwrite ? check_replaceable(draft->path) : status;
}

static void set_item(struct gc_signature *item, const struct gc_sign *sign, const uint8_t *digest)
{
    item->key = sign->signer.key;
    item->algorithm = sign->signer.algorithm;
    gc_sshsig_set_message(item, sign->run.namespace, GC_SHA512, digest);
}

/* Files */

struct window {
    struct gc_sign *sign;
    const struct gc_file *files;
    struct gc_signature *items;
    size_t count, threads;
};

/* Threads that create files in one directory wait for its lock, so each has a range of its own. */
static gc_status write_signatures(void *context, uint64_t thread)
{
    const struct window *window = context;
    struct gc_signing *run = &window->sign->run;
    size_t end = window->count * (thread + 1) / window->threads;

    for (size_t i = window->count * thread / window->threads; i < end; i++) {
        struct draft draft = {0};

        if (window->files[i].skipped)
            continue;
        gc_status status =
            draft_signature(&draft, window->sign, window->files[i].path, &window->items[i]);
        if (status == GC_OK)
            status = gc_output_commit(&draft.output);
        run->done += gc_signing_check(run, status);
        release_draft(&draft);
    }
    return GC_OK;
}

gc_status gc_sign_files(struct gc_signing *run, struct gc_file *files, size_t count)
{
    struct gc_sign *sign = (struct gc_sign *)run;
    struct gc_workers *workers = gc_engine_workers(run->engine);
    size_t threads =
        gc_min(gc_workers_count(workers), gc_descriptor_budget(DESCRIPTORS_PER_OUTPUT));
    struct window window = {sign, files, calloc(count, sizeof *window.items), count,
                            gc_min(threads, count)};

    if (!window.items)
        return gc_fail_memory();
    for (size_t i = 0; i < count; i++)
        files[i].hash = GC_SHA512;
    gc_status status = gc_files_digest(run, files, count);
    for (size_t i = 0; status == GC_OK && i < count; i++)
        if (!files[i].skipped)
            set_item(&window.items[i], sign, files[i].digest);
    if (status == GC_OK)
        status = gc_signer_sign(&sign->signer, run->engine, window.items, count);
    if (status == GC_OK)
        status = gc_workers_spread(workers, window.threads, write_signatures, &window);
    free(window.items);
    return status;
}

/* Directories */

/* Skips the list and its signature, and reports what no list can describe. Counts the rest. */
static size_t choose_files(const struct gc_contents *contents)
{
    struct gc_signing *run = contents->run;
    size_t count = 0;

    for (size_t i = 0; i < contents->files.count; i++) {
        struct gc_file *file = &contents->files.items[i];

        file->hash = GC_SHA256;
        file->skipped = gc_sums_is_own_name(file->path + contents->prefix_size);
        if (file->skipped)
            continue;
        if (!S_ISREG(file->mode))
            gc_signing_check(run, gc_fail(GC_ERR_UNSUPPORTED,
                                          "%s is %s, which a list cannot describe; give %s-exclude",
                                          file->path, gc_file_kind(file),
                                          S_ISLNK(file->mode) ? "-follow or " : ""));
        run->meter->total += file->size;
        count++;
    }
    return count;
}

/* The caller frees *text either way. */
static gc_status compose_list(char **text, size_t *size, const struct gc_contents *contents)
{
    FILE *list = open_memstream(text, size);

    if (!list)
        return gc_fail_memory();
    for (size_t i = 0; i < contents->files.count; i++) {
        const struct gc_file *file = &contents->files.items[i];
        if (!file->skipped)
            gc_sums_print(list, file->path + contents->prefix_size, file->digest);
    }
    bool failed = ferror(list);
    if (fclose(list) != 0 || failed || !*text)
        return gc_fail_memory();
    if (*size > GC_MAX_SUMS_SIZE)
        return gc_fail(GC_ERR_UNSUPPORTED, "its list would pass the limit of 1 GiB");
    return GC_OK;
}

/* Both are written in full before either takes its name. */
static gc_status commit_list(struct gc_sign *sign, struct draft *list, const char *text,
                             size_t size)
{
    struct draft signature = {0};
    struct gc_signature item = {0};
    uint8_t digest[GC_MAX_DIGEST_SIZE];

    gc_status status = gc_hash_bytes(digest, GC_SHA512, text, size);
    if (status != GC_OK)
        return status;
    set_item(&item, sign, digest);
    status = gc_signer_sign(&sign->signer, sign->run.engine, &item, 1);
    if (status == GC_OK)
        status = write_draft(list, sign, text, size, !sign->overwrite);
    if (status == GC_OK)
        status = draft_signature(&signature, sign, list->path, &item);
    if (status == GC_OK)
        status = gc_output_commit(&list->output);
    if (status == GC_OK && (status = gc_output_commit(&signature.output)) != GC_OK)
        gc_explain("%s; the new list stands without it, so sign again with -overwrite",
                   gc_failure());
    release_draft(&signature);
    return status;
}

static gc_status sign_contents(struct gc_sign *sign, struct draft *list, const char *path)
{
    struct gc_signing *run = &sign->run;
    struct gc_contents contents;
    uint64_t failures = run->failures;
    char *text = NULL;
    size_t size;

    gc_status status = gc_contents_read(&contents, run, path);
    if (status == GC_OK && choose_files(&contents) == 0 && run->failures == failures)
        status = gc_fail(GC_ERR_ARGUMENT, "it has no file to list");
    if (status == GC_OK && run->failures == failures)
        status = gc_files_digest(run, contents.files.items, contents.files.count);
    if (status == GC_OK && run->failures > failures)
        status = gc_fail(GC_ERR_SYSTEM, "its list would not be complete");
    if (status == GC_OK)
        status = compose_list(&text, &size, &contents);
    if (status == GC_OK)
        status = commit_list(sign, list, text, size);
    free(text);
    gc_contents_release(&contents);
    return status;
}

gc_status gc_sign_directory(struct gc_signing *run, const char *path)
{
    struct gc_sign *sign = (struct gc_sign *)run;
    struct draft list = {0};

    gc_status status = gc_path_join(list.path, path, GC_SUMS_NAME, "");
    if (status == GC_OK && !sign->overwrite && lstat(list.path, &(struct stat){0}) == 0)
        status = gc_fail(GC_ERR_ARGUMENT, "%s exists; -overwrite replaces it", list.path);
    if (status == GC_OK)
        status = sign_contents(sign, &list, path);
    if (status != GC_OK)
        gc_explain("cannot sign %s: %s", path, gc_failure());
    run->done += gc_signing_check(run, status);
    release_draft(&list);
    return GC_OK;
}
