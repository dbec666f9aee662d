// Callbacks as MPICH's C++ bindings register them. Those of MPICH 5 use the "_x" calls, whose
// functions take a state. Those of MPICH 4.0, and both for attribute keys, name a proxy afterwards.
#include "compat/calls.h"
#include "compat/keys.h"

FS_COMPAT_EXTENSION(Op_create_x, fs_callback *function, void (*destructor)(void *), int commute,
                    void *state, int *op) {
    void *claim;
    fs_callback *trampoline =
        fs_reduction_closure((fs_closure){function, state, destructor}, &claim);
    MPI_Op ours = NULL;
    int code =
        fs_library.Op_create_c((MPI_User_function_c *)trampoline, commute, op ? &ours : NULL);
    if (op && code == MPI_SUCCESS) {
        fs_library.Op_set_destructor(ours, fs_closure_release, claim);
        *op = fs_outward_handle(FS_FAMILY_OP, ours);
    } else {
        fs_closure_withdraw(claim);
    }
    return fs_outward(FS_FAMILY_ERROR, code);
}

// Finishes a call that returned `code`, and made `ours` unless it failed.
static int deliver_errhandler(int code, MPI_Errhandler ours, void *claim, int *errhandler) {
    if (errhandler && code == MPI_SUCCESS) {
        fs_library.Errhandler_set_destructor(ours, fs_closure_release, claim);
        *errhandler = fs_outward_handle(FS_FAMILY_ERRHANDLER, ours);
    } else {
        fs_closure_withdraw(claim);
    }
    return fs_outward(FS_FAMILY_ERROR, code);
}

#define CREATE_ERRHANDLER(Object, owner)                                                           \
    FS_COMPAT_EXTENSION(Object##_create_errhandler_x, fs_callback *function,                       \
                        void (*destructor)(void *), void *state, int *errhandler) {                \
        void *claim;                                                                               \
        fs_callback *trampoline =                                                                  \
            fs_errhandler_closure(owner, (fs_closure){function, state, destructor}, &claim);       \
        MPI_Errhandler ours = NULL;                                                                \
        int code = fs_library.Object##_create_errhandler(                                          \
            (MPI_##Object##_errhandler_function *)trampoline, errhandler ? &ours : NULL);          \
        return deliver_errhandler(code, ours, claim, errhandler);                                  \
    }

CREATE_ERRHANDLER(Comm, FS_FAMILY_COMM)
CREATE_ERRHANDLER(File, FS_FAMILY_FILE)
CREATE_ERRHANDLER(Session, FS_FAMILY_SESSION)
CREATE_ERRHANDLER(Win, FS_FAMILY_WIN)

// ---- Proxies

static void set_proxy(FS_UNUSED int just_made, fs_callback *proxy) {
    fs_trampoline_set_proxy(proxy);
}
FS_EXPORT_AS(MPII_Errhandler_set_cxx, set_proxy);
FS_EXPORT_AS(MPII_Op_set_cxx, set_proxy);

enum { VALUE_IS_POINTER }; // what a proxy is told of an attribute

static int copy_by_proxy(const fs_key_callbacks *user, int object, int key, void *value,
                         void **copy, int *keep) {
    typedef int proxy(fs_callback *, int, int, void *, int, void *, void **, int *);
    return ((proxy *)user->copy_proxy)(user->copy, object, key, user->extra_state, VALUE_IS_POINTER,
                                       value, copy, keep);
}

static int delete_by_proxy(const fs_key_callbacks *user, int object, int key, void *value) {
    typedef int proxy(fs_callback *, int, int, int, void *, void *);
    return ((proxy *)user->delete_proxy)(user->delete, object, key, VALUE_IS_POINTER, value,
                                         user->extra_state);
}

static void set_key_proxies(int key, fs_callback *copy_proxy, fs_callback *delete_proxy) {
    static const fs_key_language by_proxy = {copy_by_proxy, delete_by_proxy};
    fs_key_set_language(key, &by_proxy, copy_proxy, delete_proxy);
}
FS_EXPORT_AS(MPII_Keyval_set_proxy, set_key_proxies);
