#include "cmd/ui/listing.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "cmd/ui/message.h"

enum { FIELD_SIZE = 48, OWNER_SIZE = 256, LEAST_WIDTH = 19 };

void gc_listing_init(struct gc_listing *listing, bool is_long, bool numeric_owners)
{
    *listing = (struct gc_listing){is_long, numeric_owners, isatty(STDOUT_FILENO), LEAST_WIDTH};
    if (is_long)
        tzset();
}

static void format_mode(char text[FIELD_SIZE], const struct gc_member *member)
{
    char *end = text;

    *end++ = (char)member->type;
    for (int who = 0; who < 3; who++) {
        uint32_t bits = member->mode >> (6 - 3 * who);
        const char *third = !(member->mode & S_ISUID >> who) ? "-x" : who < 2 ? "Ss" : "Tt";
        *end++ = bits & 4 ? 'r' : '-';
        *end++ = bits & 2 ? 'w' : '-';
        *end++ = third[bits & 1];
    }
    *end = '\0';
}

static int format_owner(char text[OWNER_SIZE], const struct gc_listing *listing, const char *name,
                        uint32_t id)
{
    if (*name && !listing->numeric_owners)
        return snprintf(text, OWNER_SIZE, "%.*s", OWNER_SIZE - 1, name);
    return snprintf(text, OWNER_SIZE, "%" PRIu32, id);
}

static int format_size(char text[FIELD_SIZE], const struct gc_member *member)
{
    if (gc_member_is_device(member))
        return snprintf(text, FIELD_SIZE, "%u,%u", major(member->size), minor(member->size));
    return snprintf(text, FIELD_SIZE, "%" PRIu64, member->size);
}

static void format_time(char text[FIELD_SIZE], time_t seconds)
{
    struct tm local;

    if (!localtime_r(&seconds, &local) || strftime(text, FIELD_SIZE, "%F %R", &local) == 0)
        snprintf(text, FIELD_SIZE, "%jd", (intmax_t)seconds);
}

static void put(const struct gc_listing *listing, const char *text)
{
    if (listing->escapes)
        gc_print_escaped(text);
    else
        fputs(text, stdout);
}

static void put_details(struct gc_listing *listing, const struct gc_member *member)
{
    char mode[FIELD_SIZE], size[FIELD_SIZE], time[FIELD_SIZE], user[OWNER_SIZE], group[OWNER_SIZE];
    int owner_width = format_owner(user, listing, member->user, member->uid) + 1 +
                      format_owner(group, listing, member->group, member->gid);
    int width = owner_width + 1 + format_size(size, member);

    if (width > listing->width)
        listing->width = width;
    format_mode(mode, member);
    format_time(time, member->modified.tv_sec);
    printf("%s ", mode);
    put(listing, user);
    putchar('/');
    put(listing, group);
    printf("%*s %s ", listing->width - owner_width, size, time);
}

gc_status gc_listing_print(void *context, const struct gc_member *member)
{
    struct gc_listing *listing = context;

    if (listing->is_long)
        put_details(listing, member);
    put(listing, member->name);
    if (member->type == GC_MEMBER_DIRECTORY && strcmp(member->name, "/") != 0)
        putchar('/');
    if (listing->is_long && *member->target) {
        fputs(member->type == GC_MEMBER_SYMLINK ? " -> " : " link to ", stdout);
        put(listing, member->target);
    }
    putchar('\n');
    return ferror(stdout) ? gc_flush_stdout() : GC_OK;
}
