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

// Filled under `lock`, before its trampoline is handed out.
typedef struct {
    fs_closure user;
    fs_family family; // of the handle that the function gets
    bool takes_state;
    fs_callback *proxy;
} destination;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static destination reductions[TRAMPOLINES], errhandlers[TRAMPOLINES];
static _Thread_local destination *latest;

static bool serves(const destination *known, const destination *wanted) {
    return !known->takes_state && !wanted->takes_state &&
           known->user.function == wanted->user.function && known->family == wanted->family;
}

static size_t claim_in(destination *pool, destination wanted, const char *purpose) {
    pthread_mutex_lock(&lock);
    size_t index = 0;
    while (index < TRAMPOLINES && !serves(&pool[index], &wanted)) index++;
    if (index == TRAMPOLINES) {
        for (index = 0; pool[index].user.function;)
            if (++index == TRAMPOLINES)
                fs_fatal("the program has more than %d different functions for %s", TRAMPOLINES,
                         purpose);
        pool[index] = wanted;
    }
    pthread_mutex_unlock(&lock);
    latest = &pool[index];
    return index;
}

// `count` is an int or an MPI_Count, which is the function's own business.
static FS_NOINLINE void reduce(void *in, void *inout, void *count, MPI_Datatype *type,
                               const destination *to) {
    typedef void plain(void *, void *, void *, int *);
    typedef void with_state(void *, void *, MPI_Count, int, void *);
    typedef void proxy(void *, void *, int, int, fs_callback *);
    int theirs = fs_outward_handle(to->family, *type);
    if (to->takes_state)
        ((with_state *)to->user.function)(in, inout, *(MPI_Count *)count, theirs, to->user.state);
    else if (to->proxy)
        ((proxy *)to->proxy)(in, inout, *(int *)count, theirs, to->user.function);
    else
        ((plain *)to->user.function)(in, inout, count, &theirs);
}

// On a little-endian machine, a pointer to the widest handle also points to one that is an int.
static FS_NOINLINE void handle(void **object, int *code, const destination *to) {
    typedef void plain(fs_file_handle *, int *, ...);
    typedef void with_state(fs_file_handle, int, void *);
    typedef void proxy(int kind, fs_file_handle *, int *, fs_callback *);
    static const int proxy_kinds[FS_FAMILIES] = {[FS_FAMILY_FILE] = 1, [FS_FAMILY_WIN] = 2};
    fs_file_handle theirs = fs_outward_handle(to->family, *object);
    int their_code = fs_outward(FS_FAMILY_ERROR, *code);
    if (to->takes_state)
        ((with_state *)to->user.function)(theirs, their_code, to->user.state);
    else if (to->proxy)
        ((proxy *)to->proxy)(proxy_kinds[to->family], &theirs, &their_code, to->user.function);
    else
        ((plain *)to->user.function)(&theirs, &their_code);
}

#define DEFINE(index)                                                                              \
    static void reduce_##index(void *in, void *inout, void *count, MPI_Datatype *type) {           \
        reduce(in, inout, count, type, &reductions[index]);                                        \
    }                                                                                              \
    static void handle_##index(void **object, int *code, ...) {                                    \
        handle(object, code, &errhandlers[index]);                                                 \
    }
EACH_OCTAL_INDEX(DEFINE)

static fs_callback *for_reduction(fs_closure user, bool takes_state) {
#define REDUCE(index) (fs_callback *)reduce_##index,
    static fs_callback *const trampolines[TRAMPOLINES] = {EACH_OCTAL_INDEX(REDUCE)};
    latest = NULL;
    if (!user.function) return NULL;
    return trampolines[claim_in(reductions, (destination){user, FS_FAMILY_DATATYPE, takes_state},
                                "reductions")];
}

static fs_callback *for_errhandler(fs_family owner, fs_closure user, bool takes_state) {
#define HANDLE(index) (fs_callback *)handle_##index,
    static fs_callback *const trampolines[TRAMPOLINES] = {EACH_OCTAL_INDEX(HANDLE)};
    latest = NULL;
    if (!user.function) return NULL;
    return trampolines[claim_in(errhandlers, (destination){user, owner, takes_state},
                                "error handlers")];
}

fs_callback *fs_reduction_trampoline(fs_callback *function) {
    return for_reduction((fs_closure){function}, false);
}

fs_callback *fs_errhandler_trampoline(fs_family owner, fs_callback *function) {
    return for_errhandler(owner, (fs_closure){function}, false);
}

fs_callback *fs_reduction_closure(fs_closure closure, void **claim) {
    fs_callback *trampoline = for_reduction(closure, true);
    *claim = latest;
    return trampoline;
}

fs_callback *fs_errhandler_closure(fs_family owner, fs_closure closure, void **claim) {
    fs_callback *trampoline = for_errhandler(owner, closure, true);
    *claim = latest;
    return trampoline;
}

void fs_closure_withdraw(void *claim) {
    pthread_mutex_lock(&lock);
    if (claim) *(destination *)claim = (destination){0};
    pthread_mutex_unlock(&lock);
}

void fs_closure_release(void *claim) {
    fs_closure user = ((destination *)claim)->user;
    fs_closure_withdraw(claim);
    if (user.destructor) user.destructor(user.state);
}

void fs_trampoline_set_proxy(fs_callback *proxy) {
    if (latest) latest->proxy = proxy;
}
