#include "core/thread.h"

#include "core/base.h"
#include "core/tsan.h"

#include <link.h>
#include <signal.h>
#include <sys/stat.h>

// What a thread needs for itself and for a network library's calls, whatever ulimit -s says.
#define STACK_BYTES (2 * FS_MIB)

static atomic_uint running; // never more than really are

static int add_thread_locals(struct dl_phdr_info *object, FS_UNUSED size_t size, void *total) {
    for (size_t i = 0; i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == PT_TLS)
            *(size_t *)total += object->dlpi_phdr[i].p_memsz + object->dlpi_phdr[i].p_align;
    return 0;
}

// The C library takes the program's thread-local variables out of every thread's stack.
static size_t stack_bytes(void) {
    size_t bytes = STACK_BYTES;
    dl_iterate_phdr(add_thread_locals, &bytes);
    return fs_align_up(bytes, fs_page_size());
}

static _Thread_local bool is_ours;

bool fs_thread_is_ours(void) { return is_ours; }

typedef void *thread_function(void *);

static void *begin(void *run) {
    is_ours = true;
    fs_tsan_tell(FS_TSAN_BEGIN_OWN_THREAD);
    void *result = ((thread_function *)run)(NULL);
    fs_tsan_tell(FS_TSAN_END_THREAD);
    return result;
}

int fs_thread_start(pthread_t *thread, const char *name, void *(*run)(void *)) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_bytes());
    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    int failure = pthread_create(thread, &attributes, begin, (void *)run);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    pthread_attr_destroy(&attributes);
    if (failure) return failure;
    pthread_setname_np(*thread, name);
    running++;
    return 0;
}

void fs_thread_join(pthread_t thread) {
    running--;
    pthread_join(thread, NULL);
}

// The folder has a link for each thread, and two more.
bool fs_thread_has_company(void) {
    struct stat tasks;
    return stat("/proc/self/task", &tasks) != 0 || tasks.st_nlink != 2 + 1 + running;
}
