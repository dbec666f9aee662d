// What a launcher's client provides.
#ifndef FS_BOOT_COMPONENT_H
#define FS_BOOT_COMPONENT_H

#include "boot/boot.h"

// A launcher is not asked where the ranks run: see hosts.c.
typedef struct {
    int rank, size;
    int application; // negative if the launcher does not know
} fs_launch;

typedef struct {
    fs_component base;
    int (*open)(fs_launch *out);
    void (*close)(void);
    // Asks the launcher to end every rank. Any thread may call it, with or without the engine lock.
    void (*abort)(int exit_status);

    // Keys are unique in the job, and short.
    int (*put)(const char *key, const void *value, size_t bytes);
    int (*fence)(void);
    // Stores at most `capacity` bytes of what `rank` put, and sets *bytes to the full length.
    int (*get)(int rank, const char *key, void *value, size_t capacity, size_t *bytes);
} fs_boot_component;

// The name of a variable that shows that a launcher started this process, or NULL.
const char *fs_launcher_variable(void);
// The job's size according to any launcher's variables, or 0.
int fs_launcher_stated_size(void);

// What start-up says that it waits for.
#define FS_AWAITING_LAUNCHER "the launcher to answer"
#define FS_AWAITING_RANKS "the other ranks to start MPI"

extern const fs_boot_component fs_boot_pmi1, fs_boot_pmix, fs_boot_singleton;

#endif
