/* gpucrypt pack: files and trees into one compressed, sealed tar. */
#include "io/archive/pack.h"

#include <inttypes.h>

#include "cmd/command.h"
#include "cmd/run/compression.h"
#include "cmd/run/paths.h"
#include "cmd/run/recipients.h"
#include "cmd/run/run.h"
#include "cmd/ui/message.h"
#include "io/file/descriptor.h"

struct pack {
    struct gc_run_options run;
    struct gc_recipients recipients;
    struct gc_compression_options compression;
    bool one_file_system, ignore_failed_read, numeric_owner;
    struct gc_input list;
};

static const struct gc_option pack_flags[] = {
    {"one-file-system", NULL, "Pack a mount point below a PATH as an empty directory",
     GC_FLAG(struct pack, one_file_system)},
    {"ignore-failed-read", NULL, "Name what cannot be read, and make the archive without it",
     GC_FLAG(struct pack, ignore_failed_read)},
    {"numeric-owner", NULL, "Store only the numbers of users and groups, not their names",
     GC_FLAG(struct pack, numeric_owner)},
    {0},
};

static const struct gc_option_group groups[] = {
    {"Sealing", gc_recipient_flags, offsetof(struct pack, recipients)},
    {"Sealing", gc_own_key_flags, offsetof(struct pack, recipients)},
    {"Compression", gc_level_flags, offsetof(struct pack, compression)},
    {"Files", gc_output_flags, offsetof(struct pack, run)},
    GC_SYNC_GROUP(struct pack),
    GC_SHORT_GROUP(struct pack),
    GC_WALK_GROUP(struct pack),
    {"Many files", pack_flags, 0},
    GC_PASSWORD_GROUP(struct pack),
    {"Speed", gc_engine_flags, offsetof(struct pack, run.engine)},
    {"Messages", gc_report_flags, offsetof(struct pack, run)},
    {0},
};

static bool is_sealed(const char *path)
{
    struct gc_input input = {0};
    bool found = false;

    gc_status status = gc_input_open(&input, path);
    if (status == GC_OK)
        status = gc_age_format.recognise(input.source, &found);
    gc_input_close(&input);
    return status == GC_OK && found;
}

/* The file that the archive replaces may be left out only if it is an earlier archive, or empty. */
static gc_status find_own_files(struct gc_pack_options *options, const struct gc_run *run)
{
    const struct gc_output *output = &run->single.output;
    const char *path = run->options->out;
    struct stat file;

    if (fstat(output->fd, &file) != 0)
        return gc_fail_to_write(output->name);
    options->archive = gc_id_of_file(&file);
    if (!output->staging)
        return GC_OK;
    if (stat(path, &file) != 0)
        return errno == ENOENT ? GC_OK : gc_fail_to_write(output->name);
    options->replaced = gc_id_of_file(&file);
    options->replaces_data = file.st_size > 0 && !is_sealed(path);
    return GC_OK;
}

static gc_status add_path(void *packer, const char *path, bool named)
{
    (void)named;
    return gc_packer_add(packer, path);
}

static gc_status pack_paths(void *context, struct gc_compressor_options compression)
{
    struct gc_run *run = context;
    struct pack *pack = run->context;
    struct gc_packer *packer = NULL;
    struct gc_pack_counts counts = {0};
    struct gc_pack_options options = {.compression = compression,
                                      .rules = gc_run_walk_rules(run),
                                      .numeric_owners = pack->numeric_owner,
                                      .ignores_failed_reads = pack->ignore_failed_read,
                                      .reports = {gc_report_failure, gc_warn_of_failure}};

    options.rules.one_file_system = pack->one_file_system;
    gc_status status = find_own_files(&options, run);
    if (status == GC_OK)
        status = gc_packer_create(&packer, &options, &counts);
    if (status == GC_OK)
        status = gc_run_visit_paths(run, &pack->list, add_path, packer);
    if (status == GC_OK)
        status = gc_packer_finish(packer);
    gc_packer_destroy(packer);

    if (status != GC_OK && counts.unread > 0 && !pack->ignore_failed_read)
        gc_hint("-exclude leaves a path out, and -ignore-failed-read packs all that can be read");
    if (status == GC_OK && pack->run.verbose)
        gc_note("members      : %" PRIu64 " packed, %" PRIu64 " unread", counts.packed,
                counts.unread);
    return status;
}

static gc_status check_paths(const struct gc_outdir_options *options, size_t operands)
{
    if (options->null_list && !options->list)
        return gc_fail(GC_ERR_ARGUMENT, "-null-list needs -files-from");
    if (operands == 0 && !options->list)
        return gc_fail(GC_ERR_ARGUMENT, "pack needs a PATH to read, or -files-from");
    return GC_OK;
}

static gc_status execute(void *settings, const struct gc_arguments *arguments)
{
    struct pack *pack = settings;
    const struct gc_cipher *cipher;
    struct gc_run run = {.options = &pack->run,
                         .text_flags = "a pipe",
                         .context = pack,
                         .paths = arguments->operands};
    struct gc_age_params params = {0};
    struct gc_request request = {
        .format = &gc_age_format, .params = &params, .direction = GC_ENCRYPT};

    gc_input_zeros(&run.single.input, 0); /* the paths stand in for it */
    pack->compression.is_wanted = true;
    pack->compression.settings = (struct gc_compression){.produce = pack_paths, .context = &run};

    gc_status status = check_paths(&pack->run.tree, run.paths.count);
    if (status == GC_OK)
        status = gc_recipients_check(&pack->recipients, &pack->run);
    if (status == GC_OK)
        status = gc_compression_apply(&request, &pack->compression, &pack->run);
    if (status == GC_OK)
        status = gc_cipher_of_aead(&cipher, &gc_aead_age);
    if (status == GC_OK)
        status = gc_run_begin(&run, cipher, GC_ENCRYPT);
    if (status == GC_OK)
        status = gc_recipients_load_or_ask(&params, &run, &pack->recipients);
    if (status == GC_OK)
        status = gc_run_open_list(&run, &pack->list);
    if (status == GC_OK)
        status = gc_run_convert(&run, request);
    gc_input_close(&pack->list);
    gc_age_keyring_destroy(params.keyring);
    return gc_run_end(&run, status);
}

const struct gc_command gc_pack_command = {
    .name = "pack",
    .summary = "Make one compressed, sealed archive of files and trees",
    .operands = "PATH...",
    .max_operands = SIZE_MAX,
    .groups = groups,
    .settings_size = sizeof(struct pack),
    .run = execute,
};
