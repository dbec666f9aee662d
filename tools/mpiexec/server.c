#include "server.h"

#include "core/local.h"
#include "core/startup.h"
#include "core/text.h"
#include "options.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { NAME_MAX_CHARS = 256, KEY_MAX_CHARS = 64, VALUE_MAX_CHARS = 1024 };

static void *store; // a search tree of ENTRY
static int in_barrier;
static const process *departed; // the first rank to end
static timeout patience;        // with the ranks that have yet to enter the barrier
static char address[32];

// A rank has one request open at a time, so its socket has room for the reply. If a reply is lost,
// the rank has ended, and the job hears of that.
#define REPLY(rank, ...) fs_pmi_send((rank)->control->socket.descriptor, __VA_ARGS__)

static int compare_keys(const void *a, const void *b) {
    return strcmp(((const ENTRY *)a)->key, ((const ENTRY *)b)->key);
}

static ENTRY *entry_of(const char *key) {
    ENTRY **found = tfind(&(ENTRY){.key = (char *)key}, &store, compare_keys);
    return found ? *found : NULL;
}

// A script may run several MPI programs in turn, and each puts the same keys.
static void remember(const char *key, const char *value) {
    ENTRY *entry = entry_of(key);
    if (!entry) {
        entry = FS_NEW(ENTRY);
        entry->key = fs_duplicate(key);
        if (!tsearch(entry, &store, compare_keys)) job_fail(EXIT_FAILURE, "out of memory");
    }
    free(entry->data);
    entry->data = fs_duplicate(value);
}

static void put(process *rank, const char *key, const char *value) {
    const char *refusal = strlen(key) > KEY_MAX_CHARS       ? "key_too_long"
                          : strlen(value) > VALUE_MAX_CHARS ? "value_too_long"
                                                            : NULL;
    if (!refusal) remember(key, value);
    REPLY(rank, "cmd=put_result rc=%d msg=%s", refusal ? -1 : 0, refusal ? refusal : "success");
}

static void get(process *rank, const char *key) {
    const ENTRY *entry = entry_of(key);
    if (entry)
        REPLY(rank, "cmd=get_result rc=0 msg=success value=%s", (const char *)entry->data);
    else
        REPLY(rank, "cmd=get_result rc=-1 msg=key_not_found value=unknown");
}

// The waiting ranks cannot know who is missing.
static void name_latecomers(FS_UNUSED timeout *timer) {
    enum { MOST_NAMED = 8 };
    fs_text names = {0};
    int count = 0;
    for (int rank = 0; rank < options.ranks; rank++)
        if (processes[rank].state != JOINED && ++count <= MOST_NAMED)
            fs_text_add(&names, ", ", "%d", rank);
    if (count > MOST_NAMED) fs_text_add(&names, " ", "and %d more", count - MOST_NAMED);
    if (count)
        output_say("after %d s, the job still waits for rank%s %s to start MPI",
                   fs_startup_patience_s(), count > 1 ? "s" : "", names.chars);
}

static void check_barrier(void) {
    if (in_barrier && departed)
        job_fail(EXIT_FAILURE, "rank %d exited while others wait for it to initialize MPI",
                 departed->rank);
    if (in_barrier < options.ranks) return;
    in_barrier = 0;
    timeout_cancel(&patience);
    for (process *rank = processes; rank < processes + options.ranks; rank++) {
        rank->in_barrier = false;
        REPLY(rank, "cmd=barrier_out rc=0");
    }
}

static void serve(process *rank, const fs_pmi_message *request) {
    const char *command = fs_pmi_text(request, "cmd");
    if (strcmp(command, "init") == 0) {
        rank->state = JOINED;
        REPLY(rank, "cmd=response_to_init pmi_version=1 pmi_subversion=1 rc=%d",
              strcmp(fs_pmi_text(request, "pmi_version"), "1") == 0 ? 0 : -1);
    } else if (strcmp(command, "get_maxes") == 0) {
        REPLY(rank, "cmd=maxes rc=0 kvsname_max=%d keylen_max=%d vallen_max=%d", NAME_MAX_CHARS,
              KEY_MAX_CHARS, VALUE_MAX_CHARS);
    } else if (strcmp(command, "get_my_kvsname") == 0) {
        REPLY(rank, "cmd=my_kvsname rc=0 kvsname=farside");
    } else if (strcmp(command, "get_appnum") == 0) {
        REPLY(rank, "cmd=appnum rc=0 appnum=%d", rank->application);
    } else if (strcmp(command, "get_universe_size") == 0) {
        REPLY(rank, "cmd=universe_size rc=0 size=%d", options.ranks);
    } else if (strcmp(command, "put") == 0) {
        put(rank, fs_pmi_text(request, "key"), fs_pmi_text(request, "value"));
    } else if (strcmp(command, "get") == 0) {
        get(rank, fs_pmi_text(request, "key"));
    } else if (strcmp(command, "barrier_in") == 0) {
        if (!in_barrier)
            timeout_set(&patience, (uint64_t)fs_startup_patience_s() * 1000, name_latecomers);
        in_barrier += !rank->in_barrier;
        rank->in_barrier = true;
        check_barrier();
    } else if (strcmp(command, "finalize") == 0) {
        rank->state = FINALIZED;
        REPLY(rank, "cmd=finalize_ack rc=0");
    } else if (strcmp(command, "abort") == 0) {
        int status;
        job_abort(rank, fs_pmi_number(request, "exitcode", &status) ? status : EXIT_FAILURE);
    } else {
        job_fail(EXIT_FAILURE, "rank %d sent the unknown PMI command \"%.64s\"", rank->rank,
                 command);
    }
}

// Returns whether anything came.
static bool serve_arrivals(connection *from) {
    process *rank = from->rank;
    if (from->socket.descriptor < 0) return false;
    if (!fs_pmi_receive(&from->requests, from->socket.descriptor, 0)) {
        if (errno == EAGAIN) return false;
        if (errno == EMSGSIZE)
            job_fail(EXIT_FAILURE, "rank %d sent a PMI line of over %d bytes", rank->rank,
                     FS_PMI_LINE_MAX);
        watch_close(&from->socket);
        return false;
    }
    rank->control = from;
    for (fs_pmi_message request; fs_pmi_next(&from->requests, &request);) serve(rank, &request);
    return true;
}

static void on_readable(watch *socket) { serve_arrivals(FS_CONTAINER(socket, connection, socket)); }

static void connect_rank(process *rank, connection *link, int socket) {
    link->rank = rank;
    link->requests.start = link->requests.end = 0;
    fcntl(socket, F_SETFL, O_NONBLOCK);
    watch_start(&link->socket, socket, on_readable);
    rank->control = link;
}

// A rank's own children inherit its variables, and must not take its place.
static const char *refusal_of(const fs_pmi_message *request, int *rank) {
    int size;
    if (!fs_pmi_number(request, "rank", rank) || !fs_pmi_number(request, "size", &size) ||
        size != options.ranks || *rank < 0 || *rank >= size || !processes[*rank].pid)
        return "this_job_has_no_such_rank";
    return processes[*rank].state == JOINED ? "another_process_has_started_MPI_as_this_rank" : NULL;
}

static void on_reconnection(watch *entrance) {
    char text[64] = "";
    fs_local_envelope arrived;
    if (!fs_local_receive(entrance->descriptor, text, sizeof text - 1, &arrived)) return;
    if (arrived.file_is_lost)
        job_fail(EXIT_FAILURE, "no descriptor is left for a rank; raise \"ulimit -Hn\"");
    if (arrived.file < 0) return;
    fs_pmi_message request;
    fs_pmi_parse(text, &request);
    int number;
    const char *refusal = refusal_of(&request, &number);
    if (refusal) {
        fs_pmi_send(arrived.file, "cmd=reconnected rc=-1 msg=%s", refusal);
        close(arrived.file);
        return;
    }
    process *rank = &processes[number];
    watch_close(&rank->remade.socket);
    connect_rank(rank, &rank->remade, arrived.file);
    rank->remaker = arrived.sender;
    rank->state = JOINED;
    REPLY(rank, "cmd=reconnected rc=0");
}

static void open_entrance(void) {
    static watch entrance;
    uint64_t id;
    fs_random_bytes(&id, sizeof id);
    snprintf(address, sizeof address, "mpiexec-%016" PRIx64, id);
    fs_local_address name = fs_local_name("%s", address);
    int socket = fs_local_open(SOCK_DGRAM, &name);
    if (socket < 0) err(EXIT_FAILURE, "cannot open a socket for the ranks");
    watch_start(&entrance, socket, on_reconnection);
}

// The mapping is for the programs of other MPI libraries.
void server_open(void) {
    char mapping[32];
    snprintf(mapping, sizeof mapping, "(vector,(0,1,%d))", options.ranks);
    remember("PMI_process_mapping", mapping);
    open_entrance();
}

const char *server_address(void) { return address; }

void server_attach(process *rank, int socket) {
    rank->remade.socket.descriptor = -1;
    connect_rank(rank, &rank->inherited, socket);
}

void server_drain(process *rank) {
    while (serve_arrivals(&rank->inherited) || serve_arrivals(&rank->remade)) continue;
}

void server_note_departure(process *rank) {
    if (!departed) departed = rank;
    check_barrier();
}

bool server_has_client(const process *rank) {
    return rank->state == JOINED && rank->control->socket.descriptor >= 0;
}
