// Opening a userfaultfd.
#ifndef FS_CORE_USERFAULT_H
#define FS_CORE_USERFAULT_H

#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

// Returns -1 if the system denies it, or is older than Linux 5.19, which can write-protect every
// kind of memory. Without privilege, it hears of no fault that the kernel itself causes.
static inline int fs_userfault_open(uint64_t features) {
    int flags = O_CLOEXEC | O_NONBLOCK, faults = (int)syscall(SYS_userfaultfd, flags);
    if (faults < 0) faults = (int)syscall(SYS_userfaultfd, flags | UFFD_USER_MODE_ONLY);
    struct uffdio_api api = {UFFD_API, UFFD_FEATURE_WP_HUGETLBFS_SHMEM | features};
    if (faults < 0 || ioctl(faults, UFFDIO_API, &api) == 0) return faults;
    close(faults);
    return -1;
}

#endif
