// The life of the launcher's key store, whose other functions are in boot/boot.h.
#ifndef FS_BOOT_STORE_H
#define FS_BOOT_STORE_H

#include "boot/component.h"

// Takes over a component that is open, and closes it in the end.
void fs_boot_store_open(const fs_boot_component *opened);
void fs_boot_store_close(void);

#endif
