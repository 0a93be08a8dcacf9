/* A plugin's messages and questions, on the terminal and with the keys that age uses. */
#ifndef GC_PLUGIN_PROMPT_H
#define GC_PLUGIN_PROMPT_H

#include "io/format/age/plugin/protocol.h"

extern const struct gc_plugin_user gc_terminal_plugin_user;

#endif
