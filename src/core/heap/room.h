// How much more memory the system would let this process touch.
#ifndef FS_CORE_HEAP_ROOM_H
#define FS_CORE_HEAP_ROOM_H

#include <stddef.h>

// Fails with MPI_ERR_NO_MEM unless that is at least `bytes`. It reads several files each time.
int fs_room_check(size_t bytes);

#endif
