// Error handlers for communicators, windows, files and sessions, and the raising of errors.
#include "mpi/error/errhandler.h"

#include "core/callback.h"
#include "core/text.h"
#include "mpi/api.h"
#include "mpi/attribute/attribute.h"
#include "mpi/error/error_code.h"
#include "mpi/error/fatal.h"

#include <mpi-ext.h>
#include <stdlib.h>

typedef union {
    MPI_Comm_errhandler_function *comm;
    MPI_Win_errhandler_function *win;
    MPI_File_errhandler_function *file;
    MPI_Session_errhandler_function *session;
} handler_function;

// Its one handle lives until the user has freed every copy and no object uses it. The user may pass
// it only while holding a copy.
typedef struct {
    fs_kind kind;
    handler_function function;
    unsigned copies, uses;
    void (*destructor)(void *state); // or NULL
    void *state;
} user_handler;

static _Thread_local const void *blamed;
static _Thread_local int last_raised;

static bool is_predefined(const void *handle) {
    return handle == MPI_ERRORS_ARE_FATAL || handle == MPI_ERRORS_ABORT ||
           handle == MPI_ERRORS_RETURN;
}

static user_handler *find(const void *handle) { return fs_handle_find(FS_KIND_ERRHANDLER, handle); }

static void destroy_if_unused(MPI_Errhandler handle, user_handler *handler) {
    if (handler->copies || handler->uses) return;
    fs_handle_destroy(handle);
    if (handler->destructor) {
        fs_callback_frame frame = fs_callback_begin();
        handler->destructor(handler->state);
        fs_callback_end(frame);
    }
    free(handler);
}

int fs_errhandler_check(MPI_Errhandler handle, fs_kind kind) {
    if (is_predefined(handle)) return MPI_SUCCESS;
    const user_handler *handler = find(handle);
    if (!handler || !handler->copies) return fs_handle_invalid(FS_KIND_ERRHANDLER, handle);
    if (handler->kind != kind)
        return fs_error(MPI_ERR_ERRHANDLER,
                        "the error handler was made for another kind of object");
    return MPI_SUCCESS;
}

void fs_errhandler_install(fs_handle_attributes *attributes, MPI_Errhandler handle) {
    MPI_Errhandler replaced = attributes->errhandler;
    user_handler *coming = find(handle), *going = find(replaced);
    attributes->errhandler = handle;
    if (coming) coming->uses++;
    if (going) {
        going->uses--;
        destroy_if_unused(replaced, going);
    }
}

static fs_kind kind_of(const void *owner) {
    return owner == MPI_FILE_NULL ? FS_KIND_FILE : fs_handle_kind(owner);
}

static MPI_Errhandler handler_of(const void *owner) {
    MPI_Errhandler chosen = fs_attributes_of(owner)->errhandler;
    return chosen                           ? chosen
           : kind_of(owner) == FS_KIND_FILE ? MPI_ERRORS_RETURN
                                            : MPI_ERRORS_ARE_FATAL;
}

static bool is_fatal(MPI_Errhandler handle) {
    return handle == MPI_ERRORS_ARE_FATAL || handle == MPI_ERRORS_ABORT;
}

bool fs_errors_end_job(const void *owner) { return is_fatal(handler_of(owner)); }

void fs_errhandler_inherit(const void *parent, const void *child) {
    fs_errhandler_install(fs_attributes_of(child), fs_attributes_of(parent)->errhandler);
}

int fs_errhandler_set(const void *handle, MPI_Errhandler errhandler) {
    FS_TRY(fs_errhandler_check(errhandler, kind_of(handle)));
    fs_errhandler_install(fs_attributes_of(handle), errhandler);
    return MPI_SUCCESS;
}

// ---- Raising

static _Noreturn void end_job(const char *call, const void *object, int code) {
    const char *name = fs_error_class_name(code), *cause = fs_call_failure_cause(code);
    if (!cause) cause = fs_error_meaning(code);
    fs_text message = {0};
    if (name)
        fs_text_add(&message, "", "%s: %s", name, cause);
    else
        fs_text_add(&message, "", "error code %d: %s", code, cause ? cause : "unknown");
    fs_print_failed_call(call, message.chars, object);
    fs_abort_job(code > MPI_SUCCESS && code <= MPI_ERR_ABI ? code : EXIT_FAILURE);
}

// `object` is NULL for one that could not be made.
static void call_user(const user_handler *handler, const void *object, int code) {
    void *given = (void *)object;
    switch (handler->kind) {
    case FS_KIND_WIN: handler->function.win(&(MPI_Win){given}, &code); break;
    case FS_KIND_FILE: handler->function.file(&(MPI_File){given}, &code); break;
    case FS_KIND_SESSION:
        handler->function.session(&(MPI_Session){given ? given : MPI_SESSION_NULL}, &code);
        break;
    default: handler->function.comm(&(MPI_Comm){given ? given : MPI_COMM_NULL}, &code);
    }
}

// A handler may throw, so the call leaves the engine for good, and not by fs_callback_begin.
static void leave_and_raise(const char *call, MPI_Errhandler handle, const void *object, int code) {
    if (is_fatal(handle)) end_job(call, object, code);
    const user_handler *found = find(handle);
    user_handler handler = found ? *found : (user_handler){0};
    fs_engine_leave();
    if (found) call_user(&handler, object, code);
}

// The standard gives ownerless errors to MPI_COMM_SELF. Before MPI 4.0 it was MPI_COMM_WORLD, and
// most programs still set only that one's handler.
static const void *responsible_for(const void *owner) {
    fs_kind kind = kind_of(owner);
    if (owner != MPI_COMM_SELF && (kind == FS_KIND_COMM || kind == FS_KIND_WIN ||
                                   kind == FS_KIND_FILE || kind == FS_KIND_SESSION))
        return owner;
    return fs_attributes_of(MPI_COMM_SELF)->errhandler ? MPI_COMM_SELF : MPI_COMM_WORLD;
}

void fs_call_blame(const void *owner) { blamed = owner; }

int fs_call_fail(const char *name, const void *owner, int code) {
    if (blamed) owner = blamed;
    blamed = NULL;
    last_raised = code;
    const user_handler *given = find(owner);
    if (is_predefined(owner) || (given && code != MPI_ERR_ERRHANDLER)) {
        leave_and_raise(name, (MPI_Errhandler)owner, NULL, code);
    } else {
        owner = responsible_for(owner);
        leave_and_raise(name, handler_of(owner), owner, code);
    }
    return code;
}

// The layers below also record causes that they recover from, which must not be shown.
const char *fs_call_failure_cause(int code) {
    bool fresh = code != MPI_SUCCESS && code == last_raised && code == fs_error_last_class();
    return fresh ? fs_error_cause() : NULL;
}

// ---- Entry points

// MPI_FILE_NULL holds the handler of files that are not open yet.
static int check_owner(fs_kind kind, const void *owner) {
    fs_handle_attributes *attributes;
    return kind == FS_KIND_FILE && owner == MPI_FILE_NULL
               ? MPI_SUCCESS
               : fs_attributes_from(kind, owner, &attributes);
}

static int create(fs_kind kind, handler_function function, MPI_Errhandler *errhandler) {
    if (!function.comm) return fs_error(MPI_ERR_ARG, "the handler's function is a null pointer");
    FS_CHECK_POINTER(errhandler);
    user_handler *handler = fs_allocate(sizeof *handler);
    *handler = (user_handler){.kind = kind, .function = function, .copies = 1};
    *errhandler = fs_handle_create(FS_KIND_ERRHANDLER, handler);
    return MPI_SUCCESS;
}

static int set(fs_kind kind, const void *owner, MPI_Errhandler errhandler) {
    FS_TRY(check_owner(kind, owner));
    return fs_errhandler_set(owner, errhandler);
}

static int get(fs_kind kind, const void *owner, MPI_Errhandler *errhandler) {
    FS_TRY(check_owner(kind, owner));
    FS_CHECK_POINTER(errhandler);
    *errhandler = handler_of(owner);
    user_handler *handler = find(*errhandler);
    if (handler) handler->copies++;
    return MPI_SUCCESS;
}

static int invoke(const char *call, fs_kind kind, const void *owner, int code) {
    fs_engine_enter();
    int status = check_owner(kind, owner);
    if (status != MPI_SUCCESS) return fs_call_fail(call, owner, status);
    leave_and_raise(call, handler_of(owner), owner, code);
    return MPI_SUCCESS;
}

#define ERRHANDLER_API(Object, kind, member)                                                       \
    FS_API(Object##_create_errhandler, MPI_##Object##_errhandler_function *function,               \
           MPI_Errhandler *errhandler) {                                                           \
        return FS_CALL(FS_NO_OWNER,                                                                \
                       create(kind, (handler_function){.member = function}, errhandler));          \
    }                                                                                              \
    FS_API(Object##_set_errhandler, MPI_##Object owner, MPI_Errhandler errhandler) {               \
        return FS_CALL(owner, set(kind, owner, errhandler));                                       \
    }                                                                                              \
    FS_API(Object##_get_errhandler, MPI_##Object owner, MPI_Errhandler *errhandler) {              \
        return FS_CALL(owner, get(kind, owner, errhandler));                                       \
    }                                                                                              \
    FS_API(Object##_call_errhandler, MPI_##Object owner, int errorcode) {                          \
        return invoke("MPI_" #Object "_call_errhandler", kind, owner, errorcode);                  \
    }

ERRHANDLER_API(Comm, FS_KIND_COMM, comm)
ERRHANDLER_API(Win, FS_KIND_WIN, win)
ERRHANDLER_API(File, FS_KIND_FILE, file)
ERRHANDLER_API(Session, FS_KIND_SESSION, session)

static int free_copy(MPI_Errhandler *errhandler) {
    FS_CHECK_POINTER(errhandler);
    if (!is_predefined(*errhandler)) {
        user_handler *handler = find(*errhandler);
        if (!handler || !handler->copies) return fs_handle_invalid(FS_KIND_ERRHANDLER, *errhandler);
        handler->copies--;
        destroy_if_unused(*errhandler, handler);
    }
    *errhandler = MPI_ERRHANDLER_NULL;
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Errhandler_free);
int PMPI_Errhandler_free(MPI_Errhandler *errhandler) {
    return FS_CALL(FS_NO_OWNER, free_copy(errhandler));
}

// ---- The names that MPI 3.0 removed

FS_PROFILED(MPI_Errhandler_create);
int PMPI_Errhandler_create(MPI_Comm_errhandler_function *function, MPI_Errhandler *errhandler) {
    return FS_CALL(FS_NO_OWNER,
                   create(FS_KIND_COMM, (handler_function){.comm = function}, errhandler));
}

FS_PROFILED(MPI_Errhandler_set);
int PMPI_Errhandler_set(MPI_Comm comm, MPI_Errhandler errhandler) {
    return FS_CALL(comm, set(FS_KIND_COMM, comm, errhandler));
}

FS_PROFILED(MPI_Errhandler_get);
int PMPI_Errhandler_get(MPI_Comm comm, MPI_Errhandler *errhandler) {
    return FS_CALL(comm, get(FS_KIND_COMM, comm, errhandler));
}

// ---- For language bindings

static int set_destructor(MPI_Errhandler handle, void (*destructor)(void *state), void *state) {
    user_handler *handler = find(handle);
    if (!handler) return fs_handle_invalid(FS_KIND_ERRHANDLER, handle);
    handler->destructor = destructor;
    handler->state = state;
    return MPI_SUCCESS;
}

FS_PROFILED(MPIX_Errhandler_set_destructor);
int PMPIX_Errhandler_set_destructor(MPI_Errhandler errhandler, void (*destructor)(void *state),
                                    void *state) {
    return FS_CALL(FS_NO_OWNER, set_destructor(errhandler, destructor, state));
}

FS_PROFILED(MPIX_Raise_error);
int PMPIX_Raise_error(int object, int error_class, const char *call, const char *cause) {
    return FS_CALL_AS(call, (const void *)(intptr_t)object, fs_error(error_class, "%s", cause));
}
