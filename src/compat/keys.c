#include "compat/keys.h"

#include "compat/calls.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, fs_key_callbacks) live_keys; // under `lock`, newest first

int fs_key_on_copy(void *object, int key, void *state, void *value, void *copy, int *keep) {
    const fs_key_callbacks *user = state;
    int theirs = fs_outward_handle(user->owner, object);
    return fs_inward(FS_FAMILY_ERROR, user->language->copy(user, theirs, key, value, copy, keep));
}

int fs_key_on_delete(void *object, int key, void *value, void *state) {
    const fs_key_callbacks *user = state;
    int theirs = fs_outward_handle(user->owner, object);
    return fs_inward(FS_FAMILY_ERROR, user->language->delete (user, theirs, key, value));
}

static int copy_in_c(const fs_key_callbacks *user, int object, int key, void *value, void **copy,
                     int *keep) {
    typedef int function(int, int, void *, void *, void *, int *);
    return ((function *)user->copy)(object, key, user->extra_state, value, copy, keep);
}

static int delete_in_c(const fs_key_callbacks *user, int object, int key, void *value) {
    typedef int function(int, int, void *, void *);
    return ((function *)user->delete)(object, key, value, user->extra_state);
}

static const fs_key_language c_language = {copy_in_c, delete_in_c};

fs_key_callbacks *fs_key_prepare(fs_family owner, fs_callback *copy, fs_callback *delete,
                                 void *extra_state) {
    fs_key_callbacks *user = FS_NEW(fs_key_callbacks);
    *user = (fs_key_callbacks){&c_language, owner, copy, delete, extra_state};
    return user;
}

static void forget(void *state) {
    pthread_mutex_lock(&lock);
    LIST_REMOVE((fs_key_callbacks *)state, link);
    pthread_mutex_unlock(&lock);
    free(state);
}

// A key outlives its freeing for as long as attributes use it, so the library frees its callbacks.
int fs_key_adopt(fs_key_callbacks *user, int code, const int *key) {
    if (code != MPI_SUCCESS) {
        free(user);
        return fs_outward(FS_FAMILY_ERROR, code);
    }
    user->key = *key;
    pthread_mutex_lock(&lock);
    LIST_INSERT_HEAD(&live_keys, user, link);
    pthread_mutex_unlock(&lock);
    fs_library.Keyval_set_destructor(*key, forget);
    return MPI_SUCCESS;
}

void fs_key_set_language(int key, const fs_key_language *language, fs_callback *copy_proxy,
                         fs_callback *delete_proxy) {
    fs_key_callbacks *user;
    pthread_mutex_lock(&lock);
    LIST_FOREACH (user, &live_keys, link)
        if (user->key == key) break;
    pthread_mutex_unlock(&lock);
    if (!user) return;
    user->language = language;
    user->copy_proxy = copy_proxy;
    user->delete_proxy = delete_proxy;
}
