#include "osc/window/remap/guard.h"

#include "core/thread.h"

#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

// Without privilege it cannot hold the kernel's stores, which fail with EFAULT meanwhile. The
// feature is Linux 5.19's. Only the way back needs it, but pages must not set out without one.
static int open_faults(void) {
    int faults = (int)syscall(SYS_userfaultfd, O_CLOEXEC);
    if (faults < 0) faults = (int)syscall(SYS_userfaultfd, O_CLOEXEC | UFFD_USER_MODE_ONLY);
    struct uffdio_api api = {UFFD_API, UFFD_FEATURE_WP_HUGETLBFS_SHMEM};
    if (faults < 0 || ioctl(faults, UFFDIO_API, &api) == 0) return faults;
    close(faults);
    return -1;
}

// An anonymous page can be protected only if it is present.
static bool hold(int faults, fs_span pages, bool are_anonymous) {
    struct uffdio_range range = {pages.low, fs_span_bytes(pages)};
    uint64_t mode = UFFDIO_REGISTER_MODE_WP | (are_anonymous ? UFFDIO_REGISTER_MODE_MISSING : 0);
    return (!are_anonymous || madvise((void *)pages.low, range.len, MADV_POPULATE_READ) == 0) &&
           ioctl(faults, UFFDIO_REGISTER, &(struct uffdio_register){range, mode}) == 0 &&
           ioctl(faults, UFFDIO_WRITEPROTECT,
                 &(struct uffdio_writeprotect){range, UFFDIO_WRITEPROTECT_MODE_WP}) == 0;
}

// The library's threads store to the user's memory only under the engine lock, or on a loan.
bool fs_guard_place(fs_guard *guard, fs_span pages, bool are_anonymous) {
    bool is_alone = !fs_thread_has_company();
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &guard->signals);
    guard->faults = is_alone ? -1 : open_faults();
    if (is_alone || (guard->faults >= 0 && hold(guard->faults, pages, are_anonymous))) return true;
    fs_guard_lift(guard);
    return false;
}

void fs_guard_lift(fs_guard *guard) {
    if (guard->faults >= 0) close(guard->faults);
    pthread_sigmask(SIG_SETMASK, &guard->signals, NULL);
}
