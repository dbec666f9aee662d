// Error codes. The library's own are their classes; users add more above MPI_ERR_LASTCODE.
#ifndef FS_MPI_ERROR_ERROR_CODE_H
#define FS_MPI_ERROR_ERROR_CODE_H

#include "core/base.h"

// The value of the MPI_LASTUSEDCODE attribute.
extern FS_INTERNAL int fs_last_used_code;

// Such as "MPI_ERR_RANK", or NULL if the code is not predefined.
const char *fs_error_class_name(int code);
// What the code means in general, or NULL if there is no such code.
const char *fs_error_meaning(int code);

// A class or a code that the user has added.
typedef struct {
    int error_class; // the code itself for a class; 0 once removed
    char *string;
} fs_user_code;

// NULL if there is none. The entry may move when the next one is added.
fs_user_code *fs_user_code_find(int code);
// Returns the new code.
int fs_user_code_add(int error_class);
void fs_user_code_remove(fs_user_code *entry);

#endif
