// The checker's end of the hooks: order between threads, and their logs of loads and stores.
#ifndef FS_CHECK_ORDER_TAP_H
#define FS_CHECK_ORDER_TAP_H

#include "hooks/tap.h"

// NULL in a process that has no hooks.
fs_tap *fs_tap_find(void);

// Under the engine lock.
void fs_tap_connect(fs_tap *tap);
void fs_tap_disconnect(fs_tap *tap);
// Warns if order between threads has become inexact.
void fs_tap_inspect(void);

#endif
