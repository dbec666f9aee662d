// Calling the user's functions. While one runs, its thread is outside MPI in every respect: it
// holds no lock and is in no wait, so the agent or another thread serves the rank's peers. The
// function may call MPI, and may wait there.
#ifndef FS_CORE_CALLBACK_H
#define FS_CORE_CALLBACK_H

#include <stdbool.h>

typedef struct {
    unsigned engine_depth;
} fs_callback_frame;

// These two surround every call of a user's function from inside the engine, and are not for use
// inside a source. Anything that the engine lock guards can change between them.
fs_callback_frame fs_callback_begin(void);
void fs_callback_end(fs_callback_frame frame);

// Whether this thread is between the two, so that its MPI call is nested in another.
bool fs_is_in_callback(void);

#endif
