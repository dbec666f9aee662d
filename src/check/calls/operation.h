// One-sided operations under the checker. Engine lock.
#ifndef FS_CHECK_CALLS_OPERATION_H
#define FS_CHECK_CALLS_OPERATION_H

#include "check/window.h"

typedef struct {
    // The caller sets these, and has found them valid.
    const char *call;
    fs_osc_peer *peer; // admitted
    ptrdiff_t displacement;
    fs_osc_operation operation;
    const void *comparand; // of a compare-and-swap
    const int *counter;    // of a call that notifies
    bool is_tracked;

    // The rest is private, and starts as zero.
    fs_checked_target *target;
    fs_clock known;
    fs_access on_target;
    fs_stamp end_at_origin;
    bool is_in_burst;
} fs_checked_operation;

// These surround the engine's issuing of it. `request` is NULL unless that gave one, which this may
// replace.
int fs_check_before_operation(fs_checked_operation *checked);
void fs_check_after_operation(fs_checked_operation *checked, int status, fs_request **request);

#endif
