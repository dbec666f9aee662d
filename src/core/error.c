#include "core/error.h"

#include "core/log.h"
#include "core/tsan.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Not initial-exec like the rest: a library that is loaded late gets little static thread storage.
static _Thread_local __attribute__((tls_model("local-dynamic"))) struct {
    int error_class;
    char cause[MPI_MAX_ERROR_STRING];
} last;

static void (*abort_others)(int exit_status);
static void (*lost_peer_handler)(int peer, const char *cause);
static void (*fatal_handler)(const char *cause);
static void (*print_fatal)(const char *cause);
static bool peers_may_leave;

void fs_error_describe(int error_class, const char *format, ...) {
    char cause[sizeof last.cause]; // an argument may be the previous cause
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    memcpy(last.cause, cause, sizeof cause);
    last.error_class = error_class;
}

const char *fs_error_cause(void) { return last.cause; }

int fs_error_last_class(void) { return last.error_class; }

void fs_fatal(const char *format, ...) {
    char cause[sizeof last.cause];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    if (fatal_handler) fatal_handler(cause);
    // Printing takes memory, the lack of which is itself fatal.
    static _Thread_local bool is_printing;
    if (print_fatal && !is_printing) {
        is_printing = true;
        print_fatal(cause);
    } else {
        fs_log("fatal", "%s", cause);
    }
    fs_abort_job(EXIT_FAILURE);
}

void fs_abort_job(int exit_status) {
    fflush(NULL);
    if (abort_others) abort_others(exit_status);
    fs_tsan_tell(FS_TSAN_END_THREAD);
    _exit(exit_status); // exit handlers could call back into a library that is in no state for it
}

// If the peer died, its launcher knows why and is about to end the job. Let it speak first.
void fs_lose_peer(int peer, const char *cause) {
    enum { LAUNCHER_GRACE_S = 1 };
    if (peers_may_leave) return;
    if (lost_peer_handler && peer != FS_UNKNOWN_PEER) {
        lost_peer_handler(peer, cause);
        return;
    }
    sleep(LAUNCHER_GRACE_S);
    if (peer == FS_UNKNOWN_PEER) fs_fatal("%s", cause);
    fs_fatal("lost rank %d: %s", peer, cause);
}

void fs_expect_peers_to_leave(bool expected) { peers_may_leave = expected; }

void fs_on_abort(void (*abort_job)(int exit_status)) { abort_others = abort_job; }

void fs_on_lost_peer(void (*handler)(int peer, const char *cause)) { lost_peer_handler = handler; }

void fs_on_fatal(void (*handler)(const char *cause)) { fatal_handler = handler; }

void fs_on_print_fatal(void (*print)(const char *cause)) { print_fatal = print; }
