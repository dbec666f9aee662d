// The client of a launcher that speaks PMI-1: our mpiexec, Hydra, Flux or Slurm.
#include "boot/component.h"
#include "boot/pmi1/wire.h"
#include "core/local.h"
#include "core/startup.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// A value travels as hexadecimal pieces, each under its own key. All but the last end with MORE.
// Some launchers limit a whole line to 1024 characters, whatever they say of values.
enum { PIECE_BYTES_MAX = 320, STORE_NAME_MAX = 256, MORE = '+', LAST = '.' };

static const char digits[] = "0123456789abcdef";

static struct {
    int socket;
    fs_pmi_reader reader;
    fs_pmi_message reply; // to the latest request
    char store[STORE_NAME_MAX + 1];
    size_t piece_bytes;
} server = {.socket = -1};

static int lost(void) { return fs_error(MPI_ERR_OTHER, "cannot talk to the launcher: %m"); }

static int await(const char *command) {
    bool is_barrier = strcmp(command, "barrier_out") == 0;
    fs_startup_wait wait = {is_barrier ? FS_AWAITING_RANKS : FS_AWAITING_LAUNCHER};
    while (!fs_pmi_next(&server.reader, &server.reply)) {
        fs_startup_await_input(&wait, server.socket);
        if (!fs_pmi_receive(&server.reader, server.socket, 0)) return lost();
    }
    const char *got = fs_pmi_text(&server.reply, "cmd");
    if (strcmp(got, command) != 0)
        return fs_error(MPI_ERR_OTHER, "the launcher sent \"%s\", not \"%s\"", got, command);
    int code;
    if (fs_pmi_number(&server.reply, "rc", &code) && code != 0)
        return fs_error(MPI_ERR_OTHER, "the launcher's %s reports error %d %s", command, code,
                        fs_pmi_text(&server.reply, "msg"));
    return MPI_SUCCESS;
}

FS_PRINTF(2) static int ask(const char *reply_command, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    bool sent = fs_pmi_vsend(server.socket, format, arguments);
    va_end(arguments);
    return sent ? await(reply_command) : lost();
}

static int reply_number(const char *name, int *out) {
    if (fs_pmi_number(&server.reply, name, out)) return MPI_SUCCESS;
    return fs_error(MPI_ERR_OTHER, "the launcher's reply has no number \"%s\"", name);
}

static int environment_number(const char *name, int *out) {
    const char *text = getenv(name);
    size_t value;
    if (!text) return fs_error(MPI_ERR_OTHER, "the launcher did not set %s", name);
    if (!fs_parse_number(text, &value) || value > INT_MAX)
        return fs_error(MPI_ERR_OTHER, "%s is \"%s\", which is not a number", name, text);
    *out = (int)value;
    return MPI_SUCCESS;
}

// After a wrapper has closed the launcher's socket, anything that the program opens can take its
// number. A launcher's is one of a nameless pair that another process made.
static bool is_launchers_socket(int descriptor) {
    struct sockaddr_un peer = {0};
    socklen_t length = sizeof peer;
    struct ucred maker;
    return getpeername(descriptor, (struct sockaddr *)&peer, &length) == 0 &&
           peer.sun_family == AF_UNIX && length == sizeof peer.sun_family &&
           !getsockopt(descriptor, SOL_SOCKET, SO_PEERCRED, &maker, &(socklen_t){sizeof maker}) &&
           maker.pid != getpid();
}

// Returns 0 or an errno value. The launcher's queue is short, and so is the kernel's allowance of
// descriptors in transit, so ranks take turns.
static int send_socket(const char *name, const fs_launch *launch, int end) {
    enum { RETRY_US = 10000 };
    int sender = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0), failure;
    if (sender < 0) return errno;
    setsockopt(sender, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){.tv_sec = 1},
               sizeof(struct timeval));
    fs_local_address address = fs_local_name("%s", name);
    char text[48];
    snprintf(text, sizeof text, "rank=%d size=%d", launch->rank, launch->size);
    for (fs_startup_wait wait = {FS_AWAITING_LAUNCHER};; usleep(RETRY_US)) {
        fs_startup_still_waiting(&wait);
        failure = fs_local_send(sender, &address, text, strlen(text), end);
        if (failure != EAGAIN && failure != EINTR && failure != ETOOMANYREFS) break;
    }
    close(sender);
    return failure;
}

static int reconnect(const char *name, const fs_launch *launch) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return fs_error(MPI_ERR_OTHER, "cannot open a socket to mpiexec: %m (see ulimit -n)");
    server.socket = ends[0];
    int failure = send_socket(name, launch, ends[1]);
    close(ends[1]);
    if (failure)
        return fs_error(MPI_ERR_OTHER, "PMI_FD has been closed, and mpiexec is out of reach: %s",
                        strerror(failure));
    return await("reconnected");
}

static int adopt_descriptor(fs_launch *launch) {
    int inherited;
    FS_TRY(environment_number("PMI_FD", &inherited));
    FS_TRY(environment_number("PMI_RANK", &launch->rank));
    FS_TRY(environment_number("PMI_SIZE", &launch->size));
    if (server.socket >= 0) return MPI_SUCCESS; // from an earlier session
    const char *address = getenv(FS_PMI_ADDRESS_VARIABLE);
    if (address && !is_launchers_socket(inherited)) return reconnect(address, launch);
    if (isfdtype(inherited, S_IFSOCK) != 1)
        return fs_error(MPI_ERR_OTHER,
                        "PMI_FD names descriptor %d, which is not open as a socket; a wrapper must "
                        "pass it on, as Python's subprocess does with close_fds=False",
                        inherited);
    fcntl(inherited, F_SETFD, FD_CLOEXEC);
    server.socket = inherited;
    return MPI_SUCCESS;
}

static int connect_to(const char *address) {
    const char *colon = strrchr(address, ':');
    if (!colon) return fs_error(MPI_ERR_OTHER, "PMI_PORT is \"%s\", not HOST:PORT", address);
    char host[NI_MAXHOST];
    snprintf(host, sizeof host, "%.*s", (int)(colon - address), address);
    struct addrinfo *found;
    int code = getaddrinfo(host, colon + 1, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (code) return fs_error(MPI_ERR_OTHER, "PMI_PORT is \"%s\": %s", address, gai_strerror(code));

    int status = MPI_ERR_OTHER;
    for (const struct addrinfo *way = found; way && status != MPI_SUCCESS; way = way->ai_next) {
        server.socket = socket(way->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
        if (server.socket >= 0 && connect(server.socket, way->ai_addr, way->ai_addrlen) == 0) {
            status = MPI_SUCCESS;
        } else {
            status = fs_error(MPI_ERR_OTHER, "cannot reach the launcher at %s: %m", address);
            if (server.socket >= 0) close(server.socket);
        }
    }
    freeaddrinfo(found);
    return status;
}

// Over a port, the launcher answers our number with our size, our rank and its debug level.
static int call_port(const char *address, fs_launch *launch) {
    int id;
    FS_TRY(environment_number("PMI_ID", &id));
    FS_TRY(connect_to(address));
    FS_TRY(ask("initack", "cmd=initack pmiid=%d", id));
    for (int line = 0; line < 3; line++) {
        FS_TRY(await("set"));
        fs_pmi_number(&server.reply, "size", &launch->size);
        fs_pmi_number(&server.reply, "rank", &launch->rank);
    }
    return MPI_SUCCESS;
}

static int find_store(void) {
    int value_max;
    FS_TRY(ask("maxes", "cmd=get_maxes"));
    FS_TRY(reply_number("vallen_max", &value_max));
    if (value_max < 4)
        return fs_error(MPI_ERR_OTHER, "the launcher limits values to %d characters", value_max);
    server.piece_bytes = FS_MIN(((size_t)value_max - 2) / 2, PIECE_BYTES_MAX);
    FS_TRY(ask("my_kvsname", "cmd=get_my_kvsname"));
    snprintf(server.store, sizeof server.store, "%s", fs_pmi_text(&server.reply, "kvsname"));
    return MPI_SUCCESS;
}

static int open_job(fs_launch *out) {
    fs_launch launch = {0};
    const char *port = getenv("PMI_PORT");
    FS_TRY(port && !getenv("PMI_FD") ? call_port(port, &launch) : adopt_descriptor(&launch));
    if (launch.rank < 0 || launch.rank >= launch.size)
        return fs_error(MPI_ERR_OTHER, "the launcher calls this process rank %d of %d", launch.rank,
                        launch.size);
    FS_TRY(ask("response_to_init", "cmd=init pmi_version=1 pmi_subversion=1"));
    FS_TRY(find_store());
    FS_TRY(ask("appnum", "cmd=get_appnum"));
    FS_TRY(reply_number("appnum", &launch.application));
    *out = launch;
    return MPI_SUCCESS;
}

// The socket stays open: our mpiexec lets a process join again, for a later MPI session.
static void close_job(void) { ask("finalize_ack", "cmd=finalize"); }

static void abort_job(int exit_status) {
    fs_pmi_send(server.socket, "cmd=abort exitcode=%d", exit_status);
}

static int put(const char *key, const void *value, size_t bytes) {
    const unsigned char *data = value;
    size_t done = 0, piece = 0;
    do {
        char text[2 * PIECE_BYTES_MAX + 1], *next = text;
        for (size_t end = FS_MIN(bytes, done + server.piece_bytes); done < end; done++) {
            *next++ = digits[data[done] >> 4];
            *next++ = digits[data[done] & 15];
        }
        *next = '\0';
        FS_TRY(ask("put_result", "cmd=put kvsname=%s key=%s.%zu value=%s%c", server.store, key,
                   piece++, text, done < bytes ? MORE : LAST));
    } while (done < bytes);
    return MPI_SUCCESS;
}

static int fence(void) { return ask("barrier_out", "cmd=barrier_in"); }

static int digit_value(char digit) { return digit <= '9' ? digit - '0' : digit - 'a' + 10; }

static int get(int rank, const char *key, void *value, size_t capacity, size_t *bytes) {
    unsigned char *data = value;
    size_t done = 0;
    for (size_t piece = 0;; piece++) {
        if (ask("get_result", "cmd=get kvsname=%s key=%s.%zu", server.store, key, piece))
            return fs_error(MPI_ERR_OTHER, "cannot look up \"%s\" of rank %d: %s", key, rank,
                            fs_error_cause());
        const char *text = fs_pmi_text(&server.reply, "value");
        for (size_t left = strspn(text, digits) / 2; left; left--, text += 2, done++)
            if (done < capacity)
                data[done] = (unsigned char)(digit_value(text[0]) * 16 + digit_value(text[1]));
        if (*text == LAST) break;
        if (*text != MORE) return fs_error(MPI_ERR_OTHER, "the launcher garbled \"%s\"", key);
    }
    *bytes = done;
    return MPI_SUCCESS;
}

static int query(FS_UNUSED const void *subject) {
    if (getenv("PMI_FD") || getenv("PMI_PORT")) return 50;
    return fs_decline("neither PMI_FD nor PMI_PORT is set");
}

const fs_boot_component fs_boot_pmi1 = {
    .base = {.name = "pmi1", .summary = "the PMI-1 wire protocol", .query = query},
    .open = open_job,
    .close = close_job,
    .abort = abort_job,
    .put = put,
    .fence = fence,
    .get = get,
};
