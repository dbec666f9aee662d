// Attribute keys, whose callbacks may be in either language.
#ifndef FS_COMPAT_ATTRIBUTE_H
#define FS_COMPAT_ATTRIBUTE_H

#include "compat/trampoline.h"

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
};

int fs_key_create(fs_key_callbacks callbacks, int *key);

#endif
