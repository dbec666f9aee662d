// No store is lost while the user's memory moves: not a thread's, a signal handler's or a device's.
// ranks: 4
// routes: default ucx-mixed double-mixed roce-mixed
// not emulated: qemu-user has a thread of its own and no userfaultfd, so no memory can be mapped
#include "mapping.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/time.h>

enum { BYTES = 4 << 20, GET_BYTES = 512 << 10, ROUNDS = 4, STRIDE = 4096 / sizeof(long) };

static volatile long *counters;
static atomic_long sweeps;
static atomic_bool stopping;

// ThreadSanitizer takes a move for an access, and cannot see the kernel hold these stores back.
__attribute__((no_sanitize("thread"))) static void sweep(void) {
    for (size_t i = 0; i < BYTES / sizeof(long); i += STRIDE) counters[i]++;
    sweeps++;
}

static void *keep_sweeping(void *unused) {
    while (!stopping) sweep();
    return unused;
}

static void sweep_on_signal(int number) {
    (void)number;
    sweep();
}

static void mask_alarms(int how) {
    sigset_t alarms;
    sigemptyset(&alarms);
    sigaddset(&alarms, SIGALRM);
    pthread_sigmask(how, &alarms, NULL);
}

static void move_in_and_out(bool may_decline) {
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Win win = window_asking("true", (void *)counters, BYTES, 1);
        CHECK(is_mapped(win) ||
              (may_decline &&
               declined_because(win, "other threads exist, and userfaultfd is denied")));
        if (round == 0 && rank == 0) puts(is_mapped(win) ? "mapped" : "declined");
        MPI_Win_free(&win);
    }
}

static void check_counters(void) {
    for (size_t i = 0; i < BYTES / sizeof(long); i += STRIDE) CHECK_EQUAL(counters[i], sweeps);
}

// A program's name, which its threads inherit, must not make them pass for the library's.
static void while_a_thread_stores(void) {
    pthread_t writer;
    CHECK(pthread_setname_np(pthread_self(), "farside-bench") == 0);
    CHECK(pthread_create(&writer, NULL, keep_sweeping, NULL) == 0);
    move_in_and_out(true);
    stopping = true;
    pthread_join(writer, NULL);
    check_counters();
}

// The library cannot tell a transport's threads, or ThreadSanitizer's, from the user's.
static bool may_have_foreign_threads(void) {
#ifdef __SANITIZE_THREAD__
    return true;
#else
    return getenv("FARSIDE_NODES");
#endif
}

static void while_signals_arrive(void) {
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = sweep_on_signal, .sa_flags = SA_RESTART},
              NULL);
    mask_alarms(SIG_UNBLOCK);
    struct timeval period = {.tv_usec = 500 * test_setting("TIME_FACTOR", 1)};
    setitimer(ITIMER_REAL, &(struct itimerval){period, period}, NULL);
    move_in_and_out(may_have_foreign_threads());
    mask_alarms(SIG_BLOCK);
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    check_counters();
}

// The get is from the other node, if there is one, and large enough to land in place. So the
// pages may move only once it has.
static void while_a_get_lands(void) {
    window source = window_open(ALLOCATED, GET_BYTES);
    fill(source.base, GET_BYTES, rank);
    char *memory = fresh_pages(NULL, GET_BYTES, MAP_PRIVATE);
    int target = (rank + ranks / 2) % ranks;
    MPI_Win dynamic;
    MPI_Info info = info_with("farside_map_user_memory", "true");
    MPI_Win_create_dynamic(info, MPI_COMM_WORLD, &dynamic);
    MPI_Win_fence(0, source.win);
    MPI_Get(memory, GET_BYTES, MPI_BYTE, target, 0, GET_BYTES, MPI_BYTE, source.win);
    MPI_Win_attach(dynamic, memory, GET_BYTES);
    CHECK(test_is_hostile() || !is_mapped(dynamic) || is_filled(memory, GET_BYTES, target));
    MPI_Win_fence(0, source.win);
    CHECK(is_filled(memory, GET_BYTES, target));
    MPI_Win_free(&dynamic);
    MPI_Info_free(&info);
    window_close(&source);
    munmap(memory, GET_BYTES);
}

int main(void) {
    mask_alarms(SIG_BLOCK); // so that no transport's thread ever takes one
    test_start_threads(MPI_THREAD_FUNNELED);
    counters = (long *)fresh_pages(NULL, BYTES, MAP_PRIVATE);
    while_a_get_lands(); // the first window starts any such thread
    while_signals_arrive();
    while_a_thread_stores();
    return test_finish();
}
