#include "server.h"

#include "options.h"

#include <errno.h>
#include <fcntl.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NAME_MAX_CHARS = 256, KEY_MAX_CHARS = 64, VALUE_MAX_CHARS = 1024 };

static void *store; // a search tree of ENTRY
static int in_barrier;
static const process *departed; // the first rank to end

// A rank has one request open at a time, so its socket has room for the reply. If a reply is lost,
// the rank has ended, and the job hears of that.
#define REPLY(rank, ...) fs_pmi_send((rank)->control.descriptor, __VA_ARGS__)

static int compare_keys(const void *a, const void *b) {
    return strcmp(((const ENTRY *)a)->key, ((const ENTRY *)b)->key);
}

static const char *look_up(const char *key) {
    ENTRY **found = tfind(&(ENTRY){.key = (char *)key}, &store, compare_keys);
    return found ? (*found)->data : NULL;
}

static void remember(const char *key, const char *value) {
    ENTRY *entry = fs_allocate(sizeof *entry);
    *entry = (ENTRY){fs_duplicate(key), fs_duplicate(value)};
    if (!tsearch(entry, &store, compare_keys)) job_fail(EXIT_FAILURE, "out of memory");
}

static void put(process *rank, const char *key, const char *value) {
    const char *refusal = strlen(key) > KEY_MAX_CHARS       ? "key_too_long"
                          : strlen(value) > VALUE_MAX_CHARS ? "value_too_long"
                          : look_up(key)                    ? "duplicate_key"
                                                            : NULL;
    if (!refusal) remember(key, value);
    REPLY(rank, "cmd=put_result rc=%d msg=%s", refusal ? -1 : 0, refusal ? refusal : "success");
}

static void get(process *rank, const char *key) {
    const char *value = look_up(key);
    if (value)
        REPLY(rank, "cmd=get_result rc=0 msg=success value=%s", value);
    else
        REPLY(rank, "cmd=get_result rc=-1 msg=key_not_found value=unknown");
}

static void check_barrier(void) {
    if (in_barrier && departed)
        job_fail(EXIT_FAILURE, "rank %d exited while others wait for it to initialize MPI",
                 departed->rank);
    if (in_barrier < options.ranks) return;
    in_barrier = 0;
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
static bool serve_arrivals(process *rank) {
    if (!fs_pmi_receive(&rank->requests, rank->control.descriptor, 0)) {
        if (errno == EAGAIN) return false;
        if (errno == EMSGSIZE)
            job_fail(EXIT_FAILURE, "rank %d sent a PMI line of over %d bytes", rank->rank,
                     FS_PMI_LINE_MAX);
        watch_close(&rank->control);
        return false;
    }
    for (fs_pmi_message request; fs_pmi_next(&rank->requests, &request);) serve(rank, &request);
    return true;
}

static void on_readable(watch *control) { serve_arrivals(FS_CONTAINER(control, process, control)); }

void server_open(void) {
    char mapping[32];
    snprintf(mapping, sizeof mapping, "(vector,(0,1,%d))", options.ranks);
    remember("PMI_process_mapping", mapping);
}

void server_attach(process *rank, int socket) {
    fcntl(socket, F_SETFL, O_NONBLOCK);
    watch_start(&rank->control, socket, on_readable);
}

void server_drain(process *rank) {
    while (rank->control.descriptor >= 0 && serve_arrivals(rank)) continue;
}

void server_detach(process *rank) {
    watch_close(&rank->control);
    if (!departed) departed = rank;
    check_barrier();
}
