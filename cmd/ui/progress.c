#include "cmd/ui/progress.h"

#include <errno.h>
#include <inttypes.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <termios.h>
#include <unistd.h>

#include "cmd/ui/message.h"
#include "kernels/base/clock.h"

enum { LINE_SIZE = 128 };

/* Posted by SIGUSR1 and by gc_progress_stop(): the one way to wake a thread from a handler. */
static sem_t wake;

static void on_request(int number)
{
    int saved = errno;

    (void)number;
    (void)sem_post(&wake); /* it fails only with two billion requests waiting */
    errno = saved;
}

gc_status gc_progress_install(void)
{
    struct sigaction action = {.sa_handler = on_request, .sa_flags = SA_RESTART};

    if (sem_init(&wake, 0, 0) != 0 || sigaction(SIGUSR1, &action, NULL) != 0)
        return gc_fail_errno("cannot handle SIGUSR1");
    return GC_OK;
}

void gc_format_bytes(char text[GC_BYTES_TEXT_SIZE], double bytes)
{
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB", "PB", "EB"};
    size_t unit = 0;

    for (; bytes >= 999.95 && unit + 1 < GC_COUNT(units); unit++)
        bytes /= 1000;
    snprintf(text, GC_BYTES_TEXT_SIZE, "%.*f %s", unit > 0, bytes, units[unit]);
}

static void format_line(char line[LINE_SIZE], const struct gc_progress *progress)
{
    char done_text[GC_BYTES_TEXT_SIZE], total_text[GC_BYTES_TEXT_SIZE],
        rate_text[GC_BYTES_TEXT_SIZE];
    uint64_t done = progress->meter.done, total = progress->meter.total;
    double rate = (double)done / (gc_now() - progress->start + 1e-9);

    gc_format_bytes(done_text, (double)done);
    gc_format_bytes(total_text, (double)total);
    gc_format_bytes(rate_text, rate);
    if (total == 0 || done > total) {
        snprintf(line, LINE_SIZE, "%s, %s/s", done_text, rate_text);
        return;
    }

    int length = snprintf(line, LINE_SIZE, "%s of %s, %d%%, %s/s", done_text, total_text,
                          (int)((double)done / (double)total * 100), rate_text);
    if (rate >= 1) {
        uint64_t left = (uint64_t)((double)(total - done) / rate + 0.5);
        snprintf(line + length, LINE_SIZE - (size_t)length, ", %" PRIu64 ":%02d:%02d left",
                 left / 3600, (int)(left / 60 % 60), (int)(left % 60));
    }
}

static void print_line(const struct gc_progress *progress)
{
    char line[LINE_SIZE];

    format_line(line, progress);
    gc_note("%s", line);
}

static void tick(const struct gc_progress *progress)
{
    char line[LINE_SIZE];
    struct termios terminal;

    /* Among many files, the first that needs a passphrase may come at any time. */
    if (tcgetattr(STDERR_FILENO, &terminal) == 0 && (terminal.c_lflag & (ECHO | ICANON)) == ICANON)
        return;

    /* A job in the background must not draw over whatever is being typed. */
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    if (isatty(STDERR_FILENO) && (foreground < 0 || foreground == getpgrp())) {
        format_line(line, progress);
        gc_show_transient(line);
    } else if (progress->mode == GC_PROGRESS_ALWAYS) {
        print_line(progress);
    }
}

static void *watch(void *context)
{
    struct gc_progress *progress = context;

    for (;;) {
        double next = gc_now() + 1;
        struct timespec deadline = {.tv_sec = (time_t)next};
        deadline.tv_nsec = (long)((next - (double)deadline.tv_sec) * 1e9);

        bool woken = TEMP_FAILURE_RETRY(sem_clockwait(&wake, CLOCK_MONOTONIC, &deadline)) == 0;
        if (progress->stopping)
            return NULL;
        if (woken)
            print_line(progress);
        else if (progress->mode != GC_PROGRESS_ON_REQUEST)
            tick(progress);
    }
}

void gc_progress_start(struct gc_progress *progress, enum gc_progress_mode mode, bool brief)
{
    progress->mode = mode;
    progress->start = gc_now();
    progress->running = !brief && gc_thread_start(&progress->thread, watch, progress) == GC_OK;
}

void gc_progress_stop(struct gc_progress *progress)
{
    if (progress->running) {
        progress->stopping = true;
        on_request(0);
        pthread_join(progress->thread, NULL);
        progress->running = false;
        gc_show_transient("");
    }
    if (progress->mode == GC_PROGRESS_ALWAYS)
        print_line(progress);
    progress->mode = GC_PROGRESS_AUTO;
}
