#include "cmd/ui/json.h"

#include <openssl/asn1.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static void print_character(unsigned long code)
{
    if (code == '"' || code == '\\')
        printf("\\%c", (int)code);
    else if (code >= ' ' && code <= '~')
        putchar((int)code);
    else if (code <= 0xffff)
        printf("\\u%04lx", code);
    else
        printf("\\u%04lx\\u%04lx", 0xd7c0 + (code >> 10), 0xdc00 + (code & 0x3ff));
}

void gc_json_string(const char *before, const char *text)
{
    printf("%s%s", before, text ? "\"" : "null");
    if (!text)
        return;
    while (*text) {
        unsigned long code;
        int length = UTF8_getc((const unsigned char *)text, (int)strnlen(text, 4), &code);
        bool valid = length > 0 && code <= 0x10ffff;

        print_character(valid ? code : 0xdc00UL + (unsigned char)*text);
        text += valid ? length : 1;
    }
    putchar('"');
}
