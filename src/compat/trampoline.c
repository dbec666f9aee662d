#include "compat/trampoline.h"

#include "compat/translate.h"
#include "core/error.h"

#include <pthread.h>

enum { TRAMPOLINES = 128 };
// clang-format off
#define EIGHT(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
#define SIXTY_FOUR(X, n) EIGHT(X, n##0) EIGHT(X, n##1) EIGHT(X, n##2) EIGHT(X, n##3) \
                         EIGHT(X, n##4) EIGHT(X, n##5) EIGHT(X, n##6) EIGHT(X, n##7)
#define EACH_OCTAL_INDEX(X) SIXTY_FOUR(X, 00) SIXTY_FOUR(X, 01)
// clang-format on

// Filled once, under `lock`, before its trampoline is handed out.
typedef struct {
    fs_callback *function;
    fs_family family; // of the handle that the function gets
} destination;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static destination reductions[TRAMPOLINES], errhandlers[TRAMPOLINES];

static size_t claim(destination *pool, destination wanted, const char *purpose) {
    pthread_mutex_lock(&lock);
    size_t index = 0;
    while (pool[index].function &&
           (pool[index].function != wanted.function || pool[index].family != wanted.family))
        if (++index == TRAMPOLINES)
            fs_fatal("the program has more than %d different functions for %s", TRAMPOLINES,
                     purpose);
    if (!pool[index].function) pool[index] = wanted;
    pthread_mutex_unlock(&lock);
    return index;
}

// `count` is an int or an MPI_Count, which is the function's own business.
static FS_NOINLINE void reduce(void *in, void *inout, void *count, MPI_Datatype *type,
                               const destination *to) {
    typedef void reduction(void *, void *, void *, int *);
    ((reduction *)to->function)(in, inout, count, &(int){fs_outward_handle(to->family, *type)});
}

// On a little-endian machine, a pointer to the widest handle also points to one that is an int.
static FS_NOINLINE void handle(void **object, int *code, const destination *to) {
    typedef void errhandler(fs_file_handle *, int *, ...);
    ((errhandler *)to->function)(&(fs_file_handle){fs_outward_handle(to->family, *object)},
                                 &(int){fs_outward(FS_FAMILY_ERROR, *code)});
}

#define DEFINE(index)                                                                              \
    static void reduce_##index(void *in, void *inout, void *count, MPI_Datatype *type) {           \
        reduce(in, inout, count, type, &reductions[index]);                                        \
    }                                                                                              \
    static void handle_##index(void **object, int *code, ...) {                                    \
        handle(object, code, &errhandlers[index]);                                                 \
    }
EACH_OCTAL_INDEX(DEFINE)

fs_callback *fs_reduction_trampoline(fs_callback *function) {
#define REDUCE(index) (fs_callback *)reduce_##index,
    static fs_callback *const trampolines[TRAMPOLINES] = {EACH_OCTAL_INDEX(REDUCE)};
    if (!function) return NULL;
    return trampolines[claim(reductions, (destination){function, FS_FAMILY_DATATYPE},
                             "reductions")];
}

fs_callback *fs_errhandler_trampoline(fs_family owner, fs_callback *function) {
#define HANDLE(index) (fs_callback *)handle_##index,
    static fs_callback *const trampolines[TRAMPOLINES] = {EACH_OCTAL_INDEX(HANDLE)};
    if (!function) return NULL;
    return trampolines[claim(errhandlers, (destination){function, owner}, "error handlers")];
}
