#include "core/tsan.h"

typedef void mark(const char *file, int line);
typedef void edge(const char *file, int line, const void *object);
typedef void range(const void *start, size_t bytes);
mark tsan_ignore_reads FS_IF_PRESENT("AnnotateIgnoreReadsBegin");
mark tsan_heed_reads FS_IF_PRESENT("AnnotateIgnoreReadsEnd");
mark tsan_ignore_writes FS_IF_PRESENT("AnnotateIgnoreWritesBegin");
mark tsan_heed_writes FS_IF_PRESENT("AnnotateIgnoreWritesEnd");
edge tsan_release FS_IF_PRESENT("AnnotateHappensBefore");
edge tsan_acquire FS_IF_PRESENT("AnnotateHappensAfter");
range tsan_read FS_IF_PRESENT("__tsan_read_range");
range tsan_write FS_IF_PRESENT("__tsan_write_range");

// A receive's buffer may be far larger than any message, and each byte costs shadow memory.
#define MOST_ACCESSED_BYTES FS_MIB

bool fs_tsan_is_on;

static _Thread_local bool is_hidden, is_own_thread;
static char news, memory; // only their addresses matter

#ifdef __has_feature
#define IS_INSTRUMENTED __has_feature(thread_sanitizer)
#elif defined(__SANITIZE_THREAD__)
#define IS_INSTRUMENTED 1
#else
#define IS_INSTRUMENTED 0
#endif

__attribute__((constructor)) static void detect(void) {
    fs_tsan_is_on = !IS_INSTRUMENTED && tsan_ignore_reads && tsan_read;
}

// Mutexes and descriptors stay in view, since the threads of network libraries depend on them.
static void set_hidden(bool hidden) {
    if (hidden == is_hidden) return;
    is_hidden = hidden;
    (hidden ? tsan_ignore_reads : tsan_heed_reads)(__FILE__, __LINE__);
    (hidden ? tsan_ignore_writes : tsan_heed_writes)(__FILE__, __LINE__);
}

void fs_tsan_annotate(fs_tsan_event event) {
    if (is_own_thread && event != FS_TSAN_END_THREAD) return;
    switch (event) {
    case FS_TSAN_BEGIN_OWN_THREAD: is_own_thread = true; // fall through
    case FS_TSAN_HIDE: set_hidden(true); break;
    case FS_TSAN_END_THREAD:
    case FS_TSAN_REVEAL: set_hidden(false); break;
    case FS_TSAN_RELEASE: tsan_release(__FILE__, __LINE__, &news); break;
    case FS_TSAN_ACQUIRE: tsan_acquire(__FILE__, __LINE__, &news); break;
    case FS_TSAN_FREE: tsan_release(__FILE__, __LINE__, &memory); break;
    case FS_TSAN_ALLOCATE: tsan_acquire(__FILE__, __LINE__, &memory);
    }
}

void fs_tsan_access(const void *start, size_t bytes, bool is_write) {
    bool was_hidden = is_hidden;
    set_hidden(false);
    (is_write ? tsan_write : tsan_read)(start, FS_MIN(bytes, MOST_ACCESSED_BYTES));
    set_hidden(was_hidden);
}
