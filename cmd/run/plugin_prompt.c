#include "cmd/run/plugin_prompt.h"

#include "cmd/run/terminal.h"
#include "cmd/ui/message.h"

static gc_status choose(bool *yes, const struct gc_plugin_prompt *prompt)
{
    char key[2] = "";
    struct gc_line line = {.text = key, .limit = 1, .typing = GC_TYPE_ONE_KEY};
    gc_status status = GC_OK;

    while (status == GC_OK && key[0] != '1' && key[0] != '2')
        status = gc_terminal_ask(&line, "%s (press [1] for \"%s\" or [2] for \"%s\") ",
                                 prompt->text, prompt->yes, prompt->no);
    *yes = key[0] == '1';
    return status;
}

static gc_status ask(char *answer, const struct gc_plugin_prompt *prompt)
{
    struct gc_line line = {
        .text = answer,
        .limit = GC_PLUGIN_ANSWER_SIZE - 1,
        .typing = prompt->request == GC_PLUGIN_ASK_PUBLIC ? GC_TYPE_SHOWN : GC_TYPE_HIDDEN,
    };
    bool yes = true;

    if (prompt->request != GC_PLUGIN_CONFIRM)
        return gc_terminal_ask(&line, "%s ", prompt->text);
    gc_status status = prompt->no ? choose(&yes, prompt)
                                  : gc_terminal_ask(&line, "%s (press enter for \"%s\") ",
                                                    prompt->text, prompt->yes);
    snprintf(answer, GC_PLUGIN_ANSWER_SIZE, "%s", yes ? "yes" : "no");
    return status;
}

static bool prompt_user(void *context, const struct gc_plugin_prompt *prompt,
                        char answer[GC_PLUGIN_ANSWER_SIZE])
{
    (void)context;
    if (prompt->request == GC_PLUGIN_SHOW) {
        gc_note("%s: %s", prompt->program, prompt->text);
        return true;
    }
    if (ask(answer, prompt) == GC_OK)
        return true;
    gc_warn("%s asks \"%s\", but %s", prompt->program, prompt->text, gc_failure());
    return false;
}

const struct gc_plugin_user gc_terminal_plugin_user = {.prompt = prompt_user};
