// What a launcher's client provides.
#ifndef FS_BOOT_COMPONENT_H
#define FS_BOOT_COMPONENT_H

#include "boot/boot.h"

// `hosts` consecutive hosts from `first_host` each take the next `ranks_each` ranks.
typedef struct {
    int first_host, hosts, ranks_each;
} fs_host_block;

// The blocks are dealt out in order, and again from the first, until no rank is left. Host numbers
// are below the job's size.
typedef struct {
    fs_host_block *blocks; // from malloc
    size_t count;          // 0 if the launcher does not say where the ranks run
} fs_host_layout;

// Says where the next rank runs.
void fs_host_layout_add(fs_host_layout *layout, int host);

typedef struct {
    int rank, size, application;
    fs_host_layout layout;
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

// The job's size according to any launcher's variables, or 0.
int fs_launcher_stated_size(void);

extern const fs_boot_component fs_boot_pmi1, fs_boot_pmix, fs_boot_singleton;

#endif
