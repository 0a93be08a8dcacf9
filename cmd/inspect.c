/* gpucrypt inspect: prints the survey of each file, for people or as JSON. */
#include <inttypes.h>

#include "cmd/command.h"
#include "cmd/run/flags.h"
#include "cmd/run/survey.h"
#include "cmd/ui/json.h"
#include "cmd/ui/message.h"
#include "io/format/age/envelope.h"
#include "io/format/age/key_text.h"

struct inspect {
    struct gc_run_options run;
    bool json;
};

static const struct gc_option inspect_flags[] = {
    {"json", NULL, "Print a line of JSON for each file", GC_FLAG(struct inspect, json)},
    {0},
};

static const struct gc_option_group groups[] = {
    {"Files", gc_input_flags, offsetof(struct inspect, run)},
    {"Output", inspect_flags, 0},
    {0},
};

static void print_recipients(const struct gc_age_header *header)
{
    char types[GC_AGE_DESCRIPTION_SIZE];

    gc_age_describe(types, header);
    gc_print("sealed to: %s%s", types,
             gc_age_header_has_passphrase(header) ? " (a passphrase)" : "");
    for (size_t i = 0; i < header->stanza_count; i++) {
        const char *tag = gc_survey_ssh_tag(&header->stanzas[i]);
        if (tag)
            gc_print("SSH key: %.32s %.32s", header->stanzas[i].type, tag);
    }
}

static void print_text(const struct gc_survey *survey)
{
    gc_print("format: %s%s%s", survey->format, survey->armored ? ", armored" : "",
             survey->base64 ? ", in base64" : "");
    if (survey->header.stanza_count > 0)
        print_recipients(&survey->header);
    if (*survey->salt)
        gc_print("salt: %s", survey->salt);
    if (survey->is_sized)
        gc_print("plaintext size: %" PRIu64 "%s", survey->plaintext_size,
                 survey->may_be_padded ? " in a stream mode; otherwise 1 to 16 less" : "");
    if (*survey->opener.text)
        gc_print("open with:%s", survey->opener.text);
    if (survey->note)
        gc_print("note: %s", survey->note);
}

static void print_json(const struct gc_survey *survey, const char *path, gc_status status)
{
    const struct gc_age_header *header = &survey->header;

    gc_json_string("{\"file\":", gc_age_holds_identity(path) ? NULL : path);
    gc_json_string(",\"format\":", survey->format);
    printf(",\"armored\":%s,\"base64\":%s,\"recipients\":[", survey->armored ? "true" : "false",
           survey->base64 ? "true" : "false");
    for (size_t i = 0; i < header->stanza_count; i++) {
        gc_json_string(i > 0 ? ",{\"type\":" : "{\"type\":", header->stanzas[i].type);
        gc_json_string(",\"tag\":", gc_survey_ssh_tag(&header->stanzas[i]));
        putchar('}');
    }
    gc_json_string("],\"salt\":", *survey->salt ? survey->salt : NULL);
    if (survey->is_sized)
        printf(",\"plaintext_size\":%" PRIu64, survey->plaintext_size);
    else
        gc_json_string(",\"plaintext_size\":", NULL);
    printf(",\"may_be_padded\":%s", survey->may_be_padded ? "true" : "false");
    gc_json_string(",\"open_with\":", *survey->opener.text ? survey->opener.text + 1 : NULL);
    gc_json_string(",\"note\":", survey->note);
    gc_json_string(",\"error\":", status == GC_OK ? NULL : gc_failure());
    puts("}");
}

/* `heading`, unless it is NULL, goes before a line that names the file. */
static gc_status inspect_file(const char *path, bool json, const char *heading)
{
    struct gc_survey survey;

    gc_status status = gc_survey_take(&survey, path);
    if (json) {
        print_json(&survey, path, status);
    } else if (survey.format) {
        if (heading) {
            fputs(heading, stdout);
            gc_print("file: %s", path);
        }
        print_text(&survey);
    }
    gc_survey_release(&survey);
    return status;
}

static gc_status execute(void *settings, const struct gc_arguments *arguments)
{
    const struct inspect *inspect = settings;
    const struct gc_words *paths = &arguments->operands;
    const char *first;
    size_t failed = 0;

    gc_status status = gc_sole_input(&first, &inspect->run, arguments);
    if (status != GC_OK)
        return status;
    if (paths->count <= 1)
        return inspect_file(first ? first : "-", inspect->json, NULL);

    for (size_t i = 0; i < paths->count; i++) {
        if (inspect_file(paths->words[i], inspect->json, i > 0 ? "\n" : "") == GC_OK)
            continue;
        (void)fflush(stdout); /* keeps the order; gc_flush_stdout() finds any failure */
        gc_report_failure();
        failed++;
    }
    return failed ? gc_fail(GC_ERR_FORMAT, "%zu of %zu files failed", failed, paths->count) : GC_OK;
}

const struct gc_command gc_inspect_command = {
    .name = "inspect",
    .summary = "Say what encrypted files are and how to open them",
    .operands = "[FILE...]",
    .max_operands = SIZE_MAX,
    .groups = groups,
    .settings_size = sizeof(struct inspect),
    .run = execute,
};
