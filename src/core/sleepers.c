#include "core/sleepers.h"

#include "core/error.h"

#include <linux/futex.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <unistd.h>

bool fs_has_sleepers;

static bool has_leader;
static bool alarm_due; // the leader's alarm has not been sounded
static int leader_alarm = -1;
static unsigned followers;
static atomic_uint generation; // the followers' futex; changed under the engine lock

int fs_sleepers_init(void) {
    leader_alarm = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    return leader_alarm >= 0 ? MPI_SUCCESS : fs_error(MPI_ERR_OTHER, "eventfd: %m (see ulimit -n)");
}

void fs_sleepers_finalize(void) { close(leader_alarm); }

void fs_sleepers_wake(void) {
    fs_has_sleepers = false;
    if (FS_UNLIKELY(alarm_due)) {
        alarm_due = false;
        eventfd_write(leader_alarm, 1);
    }
    if (FS_UNLIKELY(followers)) {
        followers = 0;
        atomic_fetch_add_explicit(&generation, 1, memory_order_relaxed);
        syscall(SYS_futex, &generation, FUTEX_WAKE_PRIVATE, INT32_MAX);
    }
}

bool fs_sleepers_have_leader(void) { return has_leader; }

int fs_sleepers_begin_leading(void) {
    fs_has_sleepers = alarm_due = has_leader = true;
    return leader_alarm;
}

void fs_sleepers_end_leading(void) {
    if (!alarm_due) eventfd_read(leader_alarm, &(eventfd_t){0});
    alarm_due = has_leader = false;
}

unsigned fs_sleepers_add_follower(void) {
    followers++;
    fs_has_sleepers = true;
    return atomic_load_explicit(&generation, memory_order_relaxed);
}

void fs_sleepers_follow(unsigned generation_seen, const struct timespec *limit) {
    syscall(SYS_futex, &generation, FUTEX_WAIT_PRIVATE, generation_seen, limit);
}
