/* How packing and unpacking tell of single members. Each may be called on many threads at once. */
#ifndef GC_ARCHIVE_REPORTS_H
#define GC_ARCHIVE_REPORTS_H

/* The text is gc_failure(). The run goes on. */
struct gc_archive_reports {
    void (*failed)(void);
    void (*warn)(void);
};

#endif
