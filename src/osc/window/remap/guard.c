#include "osc/window/remap/guard.h"

#include "core/page_watch.h"
#include "core/thread.h"
#include "core/userfault.h"

#include <sys/mman.h>

// An anonymous page can be protected only if it is present.
static bool hold(int faults, fs_span pages, bool are_anonymous) {
    struct uffdio_range range = {pages.low, fs_span_bytes(pages)};
    uint64_t mode = UFFDIO_REGISTER_MODE_WP | (are_anonymous ? UFFDIO_REGISTER_MODE_MISSING : 0);
    return (!are_anonymous || madvise((void *)pages.low, range.len, MADV_POPULATE_READ) == 0) &&
           ioctl(faults, UFFDIO_REGISTER, &(struct uffdio_register){range, mode}) == 0 &&
           ioctl(faults, UFFDIO_WRITEPROTECT,
                 &(struct uffdio_writeprotect){range, UFFDIO_WRITEPROTECT_MODE_WP}) == 0;
}

// The library's threads store to the user's memory only under the engine lock, or while it is in
// flight. Without privilege, the kernel's stores are not held, and fail with EFAULT meanwhile.
bool fs_guard_place(fs_guard *guard, fs_span pages, bool are_anonymous) {
    fs_page_watches_stop(); // a mapping takes only one userfaultfd
    bool is_alone = !fs_thread_has_company();
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &guard->signals);
    guard->faults = is_alone ? -1 : fs_userfault_open(0);
    if (is_alone || (guard->faults >= 0 && hold(guard->faults, pages, are_anonymous))) return true;
    fs_guard_lift(guard);
    return false;
}

void fs_guard_lift(fs_guard *guard) {
    if (guard->faults >= 0) close(guard->faults);
    pthread_sigmask(SIG_SETMASK, &guard->signals, NULL);
}
