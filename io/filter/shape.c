#include "io/filter/shape.h"

#include <regex.h>
#include <stdbool.h>

#include "kernels/base/numbers.h"
#include "kernels/base/status.h"
#include "pinned/secret.h"

enum {
    AGE = GC_EXPECT_AGE,
    SALTED = GC_EXPECT_SALTED,
    HEADERLESS = GC_EXPECT_HEADERLESS,
    COPY = GC_EXPECT_COPY,
    ZLIB = GC_EXPECT_ZLIB,
    BASE64 = GC_EXPECT_BASE64,
    ARMOR = GC_EXPECT_ARMOR,
    KEYS = GC_EXPECT_KEYS,
    END = GC_EXPECT_END,
    FILES = AGE | SALTED,
    ENCODED = BASE64 | ARMOR,
    ANY = FILES | ENCODED | KEYS,
    IF_TEXT = END << 1, /* the pattern could match binary data by chance, so it is for text only */
};

/* Parts of patterns. A pattern cannot hold a zero byte, so the sample has 0x01 in its place. */
#define NUL "\x01"
#define BOM "\xef\xbb\xbf"
#define UTF16_BOM "(\xff\xfe|\xfe\xff" NUL ")"
#define LINE "(^|\n)"
#define EOL "\r?(\n|$)"
#define DIGIT "[A-Za-z0-9+/]"
#define RUN DIGIT "{20}"
#define DATA "(-----BEGIN|AGE-SECRET-KEY-|age1|ssh-(ed25519|rsa) |" RUN ")"
#define AGE_MAGIC "age-encr"
#define LONG_DASH "\xe2\x80(\x90|\x91|\x92|\x93|\x94)"
#define INVISIBLE "(\xc2\xa0|\xc2\xad|\xe2\x80(\x8b|\x8c|\x8d|\x8e|\x8f|\xaf)|\xe2\x81\xa0)"
#define QUOTE "([\"'`]|\xe2\x80(\x98|\x9c))"

#define GET_ANOTHER "get another copy, in binary mode, or have it written as text with -a"
#define RELAX "or read it with `gpucrypt base64 -d | gpucrypt open`"

/* Patterns are POSIX extended regular expressions. The first row that fits wins. */
static const struct shape {
    unsigned expected;
    const char *pattern;
    const char *text;
} shapes[] = {
    {AGE | KEYS, "^[ \t\r\n]*$", "it is empty; the step that wrote it may have failed"},
    {FILES, "^" NUL "{16}", "it starts with zero bytes; a copy or download may not have finished"},

    /* Our own formats, given to the wrong command or flags. */
    {HEADERLESS, "^Salted__",
     "it starts with Salted__, so it was made with a password and a salt; under -K alone or "
     "-nosalt, that header is decrypted as data"},
    {COPY, "^Salted__", "it is encrypted, but no cipher is named, so it is only copied"},
    {BASE64, "^Salted__", "it is a binary file from enc, not base64: leave out -a"},
    {ZLIB, "^Salted__", "it is a file from enc, and not compressed: leave out -z"},
    {ZLIB, "^U2FsdGVk", "it is base64, and not compressed: give -a without -z"},
    {SALTED | BASE64, "^\x78\x9c", "it looks compressed: add -z"},
    {SALTED | HEADERLESS | BASE64 | ZLIB, "^bufsize=",
     "it starts with the bufsize= line that OpenSSL 4.0.1 writes under -v: strip it with "
     "`tail -n +2`"},
    {SALTED | HEADERLESS | COPY | ZLIB, "^[ \t\r\n]*(" AGE_MAGIC "|-----BEGIN AGE)",
     "it is an age file: use `gpucrypt open`"},
    {BASE64, "^" AGE_MAGIC, "it is an age file: use `gpucrypt open`"},
    {KEYS, LINE AGE_MAGIC,
     "a sealed identity in binary needs its own file and its own -i; an armored one does not"},
    {KEYS, "^(Salted__|U2FsdGVk)", "it is a file from enc: decrypt it with `gpucrypt enc -d`"},

    /* Binary files that were handled as text. */
    {FILES | BASE64 | KEYS,
     "^" UTF16_BOM "?(a" NUL "g" NUL "e" NUL "-" NUL "|S" NUL "a" NUL "l" NUL "t" NUL "e" NUL ")",
     "it is a binary file that was turned into UTF-16, as by `>` in PowerShell, which loses bytes: "
     "write it again with -out"},
    {FILES, "^" BOM "(" AGE_MAGIC "|Salted__)",
     "it is a binary file that was saved as UTF-8 text, by an editor or PowerShell: " GET_ANOTHER},
    {AGE, "^age-encryption.org/v1\r",
     "its line ends were converted, as by Git or a transfer in text mode: " GET_ANOTHER},
    {AGE, "^age-encryption.org/", "it is cut short, or its version of age is not v1"},
    {END, "\xef\xbf\xbd.*\xef\xbf\xbd",
     "it was read as UTF-8 text, which replaced many of its bytes: " GET_ANOTHER},

    /* Filler. */
    {END, "(" NUL "{4}|\x1a{4}|\xff{4}| {4})$",
     "it ends in filler, as from a tape, a block device or `dd conv=sync`: cut a copy back to the "
     "original size with `truncate -s`"},
    {END, "\n$", "it ends in a line feed, which an editor or `echo` may have added: remove it"},
    {ENCODED, "^(" NUL "|\x1a)(" NUL "|\x1a|$)",
     "there is filler after the end, as from a tape: remove it with `tr -d '\\0\\32'`"},

    /* Text that editors, mail and chat programs have changed. */
    {ANY, "^(\xff\xfe|\xfe\xff|" NUL "?([^" NUL "]" NUL "){3})",
     "it is in UTF-16, as from PowerShell or Notepad: save it as UTF-8, or pass it through "
     "`iconv -f UTF-16 -t UTF-8`"},
    {KEYS, NUL "{4}$", "there is filler after the end: remove it with `tr -d '\\0'`"},
    {ARMOR, "^" BOM, "it starts with a byte-order mark: save it as UTF-8 without one"},
    {ANY | IF_TEXT, LINE "[ \t]*(> ?)+" DATA,
     "its lines are quoted with '>', as in a mail: remove that with `sed 's/^[> ]*//'`"},
    {ANY | IF_TEXT, LONG_DASH "-*(BEGIN|END) |(AGE|SECRET|KEY|ssh)" LONG_DASH,
     "its hyphens were turned into typographic dashes: type them again, five on each side of a "
     "BEGIN or END line"},
    {ENCODED | KEYS | IF_TEXT, INVISIBLE,
     "it has no-break spaces or invisible characters, as from a web page or a chat program: remove "
     "them with `tr -d '\\200-\\377'`"},
    {ANY | IF_TEXT, "(^|-----|" RUN "=*)(\\\\r)?\\\\n",
     "its line breaks are written as \\n, as in JSON: extract it with `jq -r`, or `printf %b`"},
    {ANY | IF_TEXT, "(^|-----|" RUN "=*)(<br|</|&#|&nbsp;)",
     "it has HTML markup: copy the text as a browser shows it"},
    {ANY | IF_TEXT, "(^|-----|" RUN ")%(2[BbFf]|3[Dd]|0[AaDd])",
     "it is percent-encoded, as in a URL: decode that first"},
    {ENCODED | KEYS | IF_TEXT, "(^|=)3D(=3D)?" EOL "|=(20|0D)" EOL,
     "it is quoted-printable, as in the source of a mail: save it from a mail program"},
    {ANY | IF_TEXT, "^[ \t]*" QUOTE "+[a-z]*\r?\n?" DATA,
     "it is in quotation marks or a code fence: remove them"},
    {ENCODED | IF_TEXT, "^" QUOTE, "it is in quotation marks or a code fence: remove them"},
    {BASE64 | IF_TEXT, "^data:[^,\n]*;base64,", "it is a data: URL: remove all up to the comma"},
    {BASE64 | IF_TEXT, "^[A-Za-z0-9]*[-_]+([A-Za-z0-9][A-Za-z0-9_-]*)?=*" EOL,
     "it may be URL-safe base64: convert it with `tr _- /+`"},
    {FILES | IF_TEXT, "^(U2FsdGVk|YWdlLWVu)[A-Za-z0-9]*[-_]",
     "it is URL-safe base64: convert it with `tr _- /+`, and then decode it"},
    {KEYS | IF_TEXT, "^#[^\n]*age1[^\n]*AGE-SECRET-KEY-1",
     "it has lost its line breaks, so the key is in a comment: give it a line of its own"},
    {KEYS | IF_TEXT, "^-----BEGIN[^\n]*-----END",
     "it is all on one line: restore its line breaks, or copy it again"},
    {AGE | ARMOR | IF_TEXT, "FILE-----[ \t]*" RUN,
     "it has lost its line breaks, as in an unquoted shell variable: copy it again"},
    {ARMOR | IF_TEXT, "^[ \t]*\r?\r?\n", "armor allows no empty line: remove it, " RELAX},
    {ARMOR | IF_TEXT, "^[ \t]",
     "this line is indented further than the BEGIN line: remove the blanks, " RELAX},
    {ARMOR | IF_TEXT, "^[^\n]*[ \t]" EOL, "the line ends in blanks: remove them, " RELAX},
    {ARMOR | IF_TEXT, "^[^\n]*\r[^\n]", "the line ends in a stray CR: convert it, " RELAX},
    {ARMOR | IF_TEXT, "^" DIGIT "+( " DIGIT "+)*=*\r?\n(" DIGIT "|=|-----END)",
     "if its lines were only joined or wrapped again, `gpucrypt base64 -d | gpucrypt open` reads "
     "it"},

    /* Other programs' files. */
    {FILES | IF_TEXT, "-----BEGIN AGE ENCRYPTED FILE", "there is other text before its BEGIN line"},
    {FILES | KEYS, "^-----BEGIN PGP|^\x8c\x0d\x04", "it is an OpenPGP file: use gpg"},
    {FILES, "^\\$ANSIBLE_VAULT", "it is an Ansible vault: use ansible-vault"},
    {FILES, "^LUKS\xba\xbe", "it is a LUKS volume: use cryptsetup"},
    {FILES | IF_TEXT, "AGE-SECRET-KEY-1|PRIVATE KEY-----|^(age1|ssh-(ed25519|rsa) )",
     "it is a key, not an encrypted file; were two arguments swapped?"},
    {FILES | KEYS, "^version https://git-lfs",
     "it is a Git LFS pointer: fetch the file with `git lfs pull`"},
    {FILES | KEYS, "^[ \t\r\n]*<(!DOCTYPE|!doctype|html|\\?xml)",
     "it is a web page or XML, perhaps the error of a failed download"},
    {FILES,
     "^(\x1f\x8b\x08|[(]\xb5/\xfd|\xfd"
     "7zXZ|BZh[1-9]1AY|PK\x03\x04|7z\xbc\xaf)|ustar[ " NUL "]",
     "it is an archive or a compressed file: unpack it first; it may never have been encrypted"},
    {FILES,
     "^(%PDF-|\x89PNG|\xff\xd8\xff|GIF8[79]a|\x7f"
     "ELF|SQLite format)",
     "it is an ordinary file that was never encrypted, or is already decrypted"},
    {FILES, "^.+(age-encryption.org/v1\r?\n-> |Salted__)",
     "there are other bytes before its header, such as a login banner: remove them"},

    /* Whatever else is text. */
    {SALTED | HEADERLESS | IF_TEXT, "U2FsdGVk", "it is base64: add -a"},
    {SALTED | HEADERLESS, "^-----BEG",
     "it is armored text: use `gpucrypt open` for an age file, and otherwise add -a"},
    {FILES | IF_TEXT, "^(53616[cC]746564|6167652[dD]656[eE])",
     "it is in hex: decode it with `xxd -r -p`"},
    {FILES | IF_TEXT,
     "U2FsdGVk|YWdlLWVu|" LINE "[ \t]*" DIGIT "{40,}=*" EOL "|^" DIGIT "{16,}=*" EOL,
     "it looks like base64, which `gpucrypt base64 -d` or the -a of enc decodes"},
    {FILES | IF_TEXT, "^.{8}", "it is plain text: it was never encrypted, or is already decrypted"},
};

static bool matches(const char *pattern, const char *text)
{
    regex_t regex;

    if (regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB) != 0)
        return false; /* out of memory; the message is only less precise */
    bool found = regexec(&regex, text, 0, NULL, 0) == 0;
    regfree(&regex);
    return found;
}

const char *gc_shape_find(enum gc_expected expected, const void *sample, size_t size)
{
    const char *bytes = sample, *found = NULL;
    char text[GC_SHAPE_SAMPLE_SIZE + 1] = "";
    bool binary = false;

    for (size_t i = 0; i < gc_min(size, GC_SHAPE_SAMPLE_SIZE); i++) {
        unsigned char c = (unsigned char)bytes[i];
        text[i] = (char)(c == 0 ? NUL[0] : c);
        binary |= c < '\t' || (c > '\r' && c < ' ');
    }
    for (const struct shape *shape = shapes; !found && shape < shapes + GC_COUNT(shapes); shape++)
        if (shape->expected & expected && !(shape->expected & IF_TEXT && binary) &&
            matches(shape->pattern, text))
            found = shape->text;
    gc_wipe(text, sizeof text); /* it may be a key */
    return found;
}

void gc_shape_explain(enum gc_expected expected, const void *sample, size_t size)
{
    const char *shape = gc_shape_find(expected, sample, size);

    if (shape)
        gc_explain("%s; %s", gc_failure(), shape);
}
