// One read or write under way, and the two ways to carry it out.
#ifndef FS_IO_ACCESS_H
#define FS_IO_ACCESS_H

#include "io/batch.h"
#include "io/file.h"

typedef struct fs_access {
    fs_file *file;
    bool writes;
    bool blocking;          // it ends before the call that carries it out returns
    size_t position, bytes; // in the view
    fs_buffer data;         // in the file's representation
    size_t moved;
    fs_batch batch; // its failure is the access's
    void (*finished)(struct fs_access *self);

    // For direct.c.
    fs_completion batch_landed;
    bool has_agent;
} fs_access;

// Each of these ends by calling `finished`, after which a nonblocking access may be gone.
// This rank moves its own data.
void fs_access_directly(fs_access *access);
// Collective: where that pays, the ranks pass their data through a few of them.
void fs_access_collectively(fs_access *access);

#endif
