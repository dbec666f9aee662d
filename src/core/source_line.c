#include "core/source_line.h"

#include <inttypes.h>
#include <stdio.h>

#if FS_HAVE_LIBDW
#include "core/library.h"

#include <elfutils/libdwfl.h>
#include <pthread.h>
#include <stdlib.h>

#define FUNCTIONS(X)                                                                               \
    X(dwfl_begin)                                                                                  \
    X(dwfl_report_elf)                                                                             \
    X(dwfl_report_end)                                                                             \
    X(dwfl_offline_section_address)                                                                \
    X(dwfl_build_id_find_debuginfo)                                                                \
    X(dwfl_module_addrname)                                                                        \
    X(dwfl_module_nextcu) X(dwarf_haspc) X(dwarf_getsrc_die) X(dwarf_linesrc) X(dwarf_lineno)

typedef struct opened {
    char *path;
    Dwfl *session;       // never ended, and kept in reach for leak checkers
    Dwfl_Module *module; // NULL if the file cannot be read
    struct opened *next;
} opened;

static struct {
    pthread_mutex_t lock; // guards the rest
    enum { UNTRIED, LOADED, ABSENT } state;
    struct {
        FUNCTIONS(FS_LIBRARY_POINTER)
    } call;
    Dwfl_Callbacks callbacks;
    opened *objects;
} dw = {PTHREAD_MUTEX_INITIALIZER};

// The standard search for separate debug data would also ask the servers in DEBUGINFOD_URLS.
static bool load(void) {
    static const char *const names[] = {FUNCTIONS(FS_LIBRARY_NAME)};
    if (dw.state != UNTRIED) return dw.state == LOADED;
    dw.state = fs_library_try("libdw.so.1", names, FS_LENGTH(names), &dw.call) ? LOADED : ABSENT;
    dw.callbacks = (Dwfl_Callbacks){.find_debuginfo = dw.call.dwfl_build_id_find_debuginfo,
                                    .section_address = dw.call.dwfl_offline_section_address};
    return dw.state == LOADED;
}

static Dwfl_Module *module_of(const char *path) {
    for (opened *object = dw.objects; object; object = object->next)
        if (strcmp(object->path, path) == 0) return object->module;
    opened *object = FS_NEW(opened);
    *object = (opened){fs_duplicate(path), .next = dw.objects};
    dw.objects = object;
    Dwfl *session = object->session = dw.call.dwfl_begin(&dw.callbacks);
    if (!session) return NULL;
    object->module = dw.call.dwfl_report_elf(session, path, path, -1, 0, true);
    dw.call.dwfl_report_end(session, NULL, NULL);
    return object->module;
}

// Clang writes no table from addresses to compilation units, so each unit is asked.
static Dwarf_Line *line_at(Dwfl_Module *module, Dwarf_Addr address) {
    Dwarf_Addr bias = 0;
    for (Dwarf_Die *unit = NULL; (unit = dw.call.dwfl_module_nextcu(module, unit, &bias));)
        if (dw.call.dwarf_haspc(unit, address - bias) > 0)
            return dw.call.dwarf_getsrc_die(unit, address - bias);
    return NULL;
}

// In the process of any C++ program.
char *cxa_demangle(const char *symbol, char *buffer, size_t *length, int *status)
    FS_IF_PRESENT("__cxa_demangle");

static void name_function(const char *symbol, fs_source_line *source) {
    bool is_mangled = cxa_demangle && strncmp(symbol, "_Z", 2) == 0;
    char *plain = is_mangled ? cxa_demangle(symbol, NULL, NULL, &(int){0}) : NULL;
    snprintf(source->function, sizeof source->function, "%s", plain ? plain : symbol);
    free(plain);
}

static void describe(Dwfl_Module *module, Dwarf_Addr address, fs_source_line *source) {
    const char *function = dw.call.dwfl_module_addrname(module, address);
    if (function) name_function(function, source);
    Dwarf_Line *line = line_at(module, address);
    const char *file = line ? dw.call.dwarf_linesrc(line, NULL, NULL) : NULL;
    int number = 0;
    source->has_line = file && dw.call.dwarf_lineno(line, &number) == 0 && number > 0;
    if (!source->has_line) return;
    // Of a path that is too long, the end says the most.
    size_t length = strlen(file), room = sizeof source->place - sizeof ":2147483647";
    snprintf(source->place, sizeof source->place, "%s:%d", file + length - FS_MIN(length, room),
             number);
}

static void look_up(fs_code code, fs_source_line *source) {
    pthread_mutex_lock(&dw.lock);
    Dwfl_Module *module = load() ? module_of(code.object) : NULL;
    if (module) describe(module, code.offset, source);
    pthread_mutex_unlock(&dw.lock);
}
#else
static void look_up(FS_UNUSED fs_code code, FS_UNUSED fs_source_line *source) {}
#endif

fs_source_line fs_source_line_of(fs_code code) {
    fs_source_line source = {0};
    snprintf(source.place, sizeof source.place, "%.290s+0x%" PRIxPTR, code.object, code.offset);
    look_up(code, &source);
    return source;
}
