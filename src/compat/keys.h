// Attribute keys, whose callbacks may be in any language.
#ifndef FS_COMPAT_KEYS_H
#define FS_COMPAT_KEYS_H

#include "compat/trampoline.h"

#include <sys/queue.h>

typedef struct fs_key_callbacks fs_key_callbacks;

// Calls the user's functions as their language wants. Every argument is in the dialect.
typedef struct {
    int (*copy)(const fs_key_callbacks *, int object, int key, void *value, void **copy, int *keep);
    int (*delete)(const fs_key_callbacks *, int object, int key, void *value);
} fs_key_language;

struct fs_key_callbacks {
    const fs_key_language *language;
    fs_family owner;
    fs_callback *copy, *delete; // either may be NULL
    void *extra_state;
    fs_callback *copy_proxy, *delete_proxy; // for a language that has its own way to call those
    int key;
    LIST_ENTRY(fs_key_callbacks) link;
};

// A key is made in three steps. The library gets the first one's result as its extra state, and
// the two functions below as its callbacks. The last step takes the library's error code, and
// returns the dialect's.
fs_key_callbacks *fs_key_prepare(fs_family owner, fs_callback *copy, fs_callback *delete,
                                 void *extra_state);
int fs_key_on_copy(void *object, int key, void *state, void *value, void *copy, int *keep);
int fs_key_on_delete(void *object, int key, void *value, void *state);
int fs_key_adopt(fs_key_callbacks *user, int code, const int *key);

// A new key's language is C, until its maker says otherwise.
void fs_key_set_language(int key, const fs_key_language *language, fs_callback *copy_proxy,
                         fs_callback *delete_proxy);

#endif
