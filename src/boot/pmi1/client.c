// The client of a launcher that speaks PMI-1: our mpiexec, Hydra, Flux or Slurm.
#include "boot/pmi1/wire.h"
#include "core/error.h"

#include <fcntl.h>
#include <limits.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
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
    while (!fs_pmi_next(&server.reader, &server.reply))
        if (!fs_pmi_receive(&server.reader, server.socket, 0)) return lost();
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

static int adopt_descriptor(fs_launch *launch) {
    FS_TRY(environment_number("PMI_FD", &server.socket));
    if (fcntl(server.socket, F_SETFD, FD_CLOEXEC) != 0)
        return fs_error(MPI_ERR_OTHER, "PMI_FD names descriptor %d, which is not open",
                        server.socket);
    FS_TRY(environment_number("PMI_RANK", &launch->rank));
    return environment_number("PMI_SIZE", &launch->size);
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
    if (ask("get_result", "cmd=get kvsname=%s key=PMI_process_mapping", server.store) ==
        MPI_SUCCESS)
        launch.layout = fs_pmi_parse_mapping(fs_pmi_text(&server.reply, "value"), launch.size);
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
