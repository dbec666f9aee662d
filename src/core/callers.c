#include "core/callers.h"

#include "core/library.h"
#include "core/span.h"

#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <unwind.h>

typedef struct {
    fs_span code;
    uintptr_t bias;
    const char *path;
    bool is_ours;
} object;

// The objects in which callers have been found.
static struct {
    pthread_mutex_t lock; // guards the rest
    object *objects;
    size_t count;
    unsigned long long unloads; // the loader's count, when the objects were last known to be there
} known = {PTHREAD_MUTEX_INITIALIZER};

static bool is_farsides(const char *path) {
    const char *name = basename(path);
    return strstr(name, "libmpi_abi.") == name || strstr(name, "libfarside_") == name;
}

static char *path_of(const struct dl_phdr_info *loaded) {
    // The loader leaves the executable nameless.
    char *path = realpath(*loaded->dlpi_name ? loaded->dlpi_name : "/proc/self/exe", NULL);
    return path ? path : fs_duplicate(loaded->dlpi_name);
}

// `result` comes with an address in its `bias`.
static int describe_if_holder(struct dl_phdr_info *loaded, FS_UNUSED size_t size, void *result) {
    object *found = result;
    for (int i = 0; i < loaded->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &loaded->dlpi_phdr[i];
        uintptr_t low = loaded->dlpi_addr + segment->p_vaddr;
        if (segment->p_type != PT_LOAD || found->bias - low >= segment->p_memsz) continue;
        *found = (object){{low, low + segment->p_memsz},
                          loaded->dlpi_addr,
                          path_of(loaded),
                          is_farsides(loaded->dlpi_name)};
        return true;
    }
    return false;
}

static int read_unloads(struct dl_phdr_info *loaded, FS_UNUSED size_t size, void *unloads) {
    *(unsigned long long *)unloads = loaded->dlpi_subs;
    return true;
}

// Another library may now be where an unloaded one was.
static unsigned long long count_unloads(void) {
    unsigned long long unloads = 0;
    dl_iterate_phdr(read_unloads, &unloads);
    return unloads;
}

// Returns the count of unloads.
static unsigned long long forget_if_stale(void) {
    unsigned long long unloads = count_unloads();
    pthread_mutex_lock(&known.lock);
    if (unloads != known.unloads) known.count = 0;
    known.unloads = unloads;
    pthread_mutex_unlock(&known.lock);
    return unloads;
}

static bool find_known(uintptr_t address, object *found) {
    bool is_known = false;
    pthread_mutex_lock(&known.lock);
    for (size_t i = 0; i < known.count && !is_known; i++) {
        is_known = fs_span_holds(known.objects[i].code, (fs_span){address, address + 1});
        if (is_known) *found = known.objects[i];
    }
    pthread_mutex_unlock(&known.lock);
    return is_known;
}

// The lock is not held across the loader's, which a constructor that calls MPI would hold first.
static object object_at(uintptr_t address) {
    object found = {.bias = address};
    if (find_known(address, &found)) return found;
    if (!dl_iterate_phdr(describe_if_holder, &found)) return (object){.path = "?"};
    pthread_mutex_lock(&known.lock);
    object *grown = reallocarray(known.objects, known.count + 1, sizeof found);
    if (grown) { // a fatal error here could not be printed, since that takes this lock
        known.objects = grown;
        known.objects[known.count++] = found;
    }
    pthread_mutex_unlock(&known.lock);
    return found;
}

// A return address may belong to the next line, or the next function. The byte before it does not.
static fs_code call_in(object holder, uintptr_t return_address) {
    return (fs_code){holder.path, return_address - 1 - holder.bias};
}

fs_code fs_code_of_call(uintptr_t return_address) {
    forget_if_stale();
    return call_in(object_at(return_address - 1), return_address);
}

typedef struct {
    fs_code *callers;
    size_t count, limit;
    fs_stack_print *print;
} stack_walk;

#define UNWINDER(X) X(_Unwind_Backtrace) X(_Unwind_GetIP) X(_Unwind_GetCFA)
static struct { UNWINDER(FS_LIBRARY_POINTER) } unwinder;
static bool has_unwinder;

static void load_unwinder(void) {
    static const char *const names[] = {UNWINDER(FS_LIBRARY_NAME)};
    has_unwinder = fs_library_try("libgcc_s.so.1", names, FS_LENGTH(names), &unwinder);
}

// Not every processor or frame keeps its return address just below its caller's stack.
__attribute__((no_sanitize("address", "thread"))) static void
add_to_print(fs_stack_print *print, struct _Unwind_Context *frame, uintptr_t address) {
    const uintptr_t *slot = (const uintptr_t *)unwinder._Unwind_GetCFA(frame) - 1;
    if (!print->start || (uintptr_t)slot < (uintptr_t)print->start) return;
    if (print->count == FS_LENGTH(print->returns) || *slot != address) {
        print->start = NULL;
        return;
    }
    print->returns[print->count].slot = slot;
    print->returns[print->count++].address = address;
}

// Each address that matches shows that the frame with the next is there, unless its own frame
// varies in size. Old addresses could then match, and name the wrong outer callers.
__attribute__((no_sanitize("address", "thread"))) bool fs_stack_matches(const fs_stack_print *print,
                                                                        const void *start) {
    if (print->start != start) return false;
    for (size_t i = 0; i < print->count; i++)
        if (*print->returns[i].slot != print->returns[i].address) return false;
    return print->unloads == count_unloads();
}

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *frame, void *state) {
    stack_walk *walk = state;
    uintptr_t return_address = unwinder._Unwind_GetIP(frame);
    if (return_address == 0 || walk->count == walk->limit) return _URC_END_OF_STACK;
    if (walk->print) add_to_print(walk->print, frame, return_address);
    object holder = object_at(return_address - 1);
    if (!holder.is_ours) walk->callers[walk->count++] = call_in(holder, return_address);
    return walk->count < walk->limit ? _URC_NO_REASON : _URC_END_OF_STACK;
}

size_t fs_find_callers(fs_code *callers, size_t limit, fs_stack_print *print) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_unwinder);
    stack_walk walk = {callers, 0, limit, print};
    unsigned long long unloads = forget_if_stale();
    if (print) *print = (fs_stack_print){print->start, unloads};
    if (has_unwinder) unwinder._Unwind_Backtrace(visit_frame, &walk);
    return walk.count;
}

fs_code fs_find_caller(uintptr_t return_address) {
    if (return_address) {
        forget_if_stale();
        object holder = object_at(return_address - 1);
        if (!holder.is_ours) return call_in(holder, return_address);
    }
    fs_code caller = {"?"};
    fs_find_callers(&caller, 1, NULL);
    return caller;
}
