/* The input is what a plugin sends, once in each of the two protocols. */
#include <string.h>

#include "io/format/age/plugin/protocol.h"
#include "tests/fuzz/fuzz.h"

static void require_plain(const char *text)
{
    for (; text && *text; text++)
        REQUIRE((uint8_t)*text >= ' ' && *text != 0x7f);
}

static bool answer_some(void *context, const struct gc_plugin_prompt *prompt,
                        char answer[GC_PLUGIN_ANSWER_SIZE])
{
    (void)context;
    require_plain(prompt->text);
    require_plain(prompt->yes);
    require_plain(prompt->no);
    memset(answer, 'x', GC_PLUGIN_ANSWER_SIZE); /* a careless prompter, which leaves no NUL */
    return strlen(prompt->text) % 4 != 0;
}

/* Whatever stanzas were taken, a header can hold them: they are lines of printable ASCII. */
static void seal(const struct gc_plugin_link *link)
{
    static const uint8_t file_key[GC_AGE_FILE_KEY_SIZE];
    char labels[GC_AGE_LABELS_SIZE], *stanzas;
    size_t size;
    FILE *text = open_memstream(&stanzas, &size);

    REQUIRE(text);
    gc_status status = gc_plugin_wrap(link, text, labels, file_key, "age1name1", false);
    REQUIRE(fclose(text) == 0);
    REQUIRE(status == GC_ERR_FORMAT || (status == GC_OK && strncmp(stanzas, "-> ", 3) == 0));
    for (size_t i = 0; i < size; i++)
        REQUIRE(stanzas[i] == '\n' || (stanzas[i] >= ' ' && stanzas[i] <= '~'));
    require_plain(status == GC_OK ? labels : gc_failure());
    free(stanzas);
}

static void open_file(const struct gc_plugin_link *link)
{
    uint8_t file_key[GC_AGE_FILE_KEY_SIZE];

    gc_status status = gc_plugin_unwrap(link, file_key, &(struct gc_age_header){0}, "AGE-PLUGIN-");
    REQUIRE(status == GC_OK || status == GC_ERR_NO_KEY || status == GC_ERR_FORMAT);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct gc_plugin_link link = {
        .program = "age-plugin-fuzz",
        .user.prompt = answer_some,
        .in = fmemopen((void *)data, size, "r"),
        .out = fopen("/dev/null", "w"),
    };

    REQUIRE(link.in && link.out);
    seal(&link);
    REQUIRE(fseek(link.in, 0, SEEK_SET) == 0);
    open_file(&link);
    REQUIRE(fclose(link.in) == 0 && fclose(link.out) == 0);
    return 0;
}
