// The smallest window component: put and get, and nothing optional. docs/components.md explains
// every part of it.
//
// Its "network" is the kernel's copy between processes, so all ranks must be on one host. To test
// the engine it is as lazy as a network may be: it holds puts back until a flush, and then
// delivers them in reverse order.
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#include "datatype/walk.h"
#include "osc/component.h"

enum {
    PIECE_BYTES = 64 * 1024,      // blocks are moved in pieces of at most this size
    MOST_HELD_BYTES = 1024 * 1024 // a link that holds more delivers without waiting for a flush
};

// A piece of a put that is held back. `link->state` points to the newest one, or is null.
typedef struct held_piece {
    struct held_piece *older;
    uint64_t oldest_sequence; // of this piece and all older ones
    size_t total_bytes;       // the memory that this piece and all older ones take
    pid_t process;
    struct iovec target;
    char data[];
} held_piece;

static int query(const void *subject) {
    return fs_osc_needs_network(subject, "plain") ? 30 : FS_CANNOT_RUN;
}

// The kernel reaches all of a process's memory, so there is nothing to register.
static int expose(void *base, size_t bytes, void **exposure) {
    static char everything;
    (void)base;
    (void)bytes;
    *exposure = &everything;
    return MPI_SUCCESS;
}

static void withdraw(void *exposure) { (void)exposure; }

// The key is the target's process id.
static void pack_key(void *exposure, fs_osc_key *key) {
    (void)exposure;
    pid_t process = getpid();
    memcpy(key->packed, &process, sizeof process);
    key->bytes = sizeof process;
}

static int import(fs_osc_link *link, const fs_osc_key *key, uintptr_t *imported) {
    (void)link;
    pid_t process;
    memcpy(&process, key->packed, sizeof process);
    *imported = (uintptr_t)process;
    return MPI_SUCCESS;
}

// Delivers all that the link holds. The puts were accepted earlier, so a failure goes on the link.
static void flush(fs_osc_link *link, uint64_t sequence) {
    (void)sequence;
    while (link->state) {
        held_piece *piece = link->state;
        struct iovec local = {piece->data, piece->target.iov_len};
        if (process_vm_writev(piece->process, &local, 1, &piece->target, 1, 0) !=
            (ssize_t)local.iov_len) {
            link->failure = MPI_ERR_OTHER;
            link->failure_cause = "did not take a put";
        }
        link->state = piece->older;
        free(piece);
    }
}

static bool is_complete(fs_osc_link *link, uint64_t sequence) {
    const held_piece *newest = link->state;
    return !newest || sequence < newest->oldest_sequence;
}

// Holds back a copy of the bytes from `position` on, so the origin's buffer is free at once.
static int put_piece(fs_osc_link *link, pid_t process, struct iovec target,
                     const fs_osc_operation *operation, size_t position) {
    size_t bytes = sizeof(held_piece) + target.iov_len;
    held_piece *older = link->state, *piece = malloc(bytes);
    if (!piece) return fs_error(MPI_ERR_NO_MEM, "no memory to hold a put back");
    piece->older = older;
    piece->oldest_sequence = older ? older->oldest_sequence : link->last;
    piece->total_bytes = bytes + (older ? older->total_bytes : 0);
    piece->process = process;
    piece->target = target;
    fs_buffer_pack(&operation->origin, position, target.iov_len, piece->data);
    link->state = piece;
    if (piece->total_bytes > MOST_HELD_BYTES) flush(link, link->last);
    return MPI_SUCCESS;
}

// Reads at once, and so overtakes the puts that are held back.
static int get_piece(pid_t process, struct iovec target, const fs_osc_operation *operation,
                     size_t position) {
    char data[PIECE_BYTES];
    struct iovec local = {data, target.iov_len};
    if (process_vm_readv(process, &local, 1, &target, 1, 0) != (ssize_t)local.iov_len)
        return fs_error(MPI_ERR_OTHER, "cannot read the memory of process %d", (int)process);
    fs_buffer_unpack(&operation->result, position, target.iov_len, data);
    return MPI_SUCCESS;
}

static int issue(fs_osc_link *link, uintptr_t imported, const fs_osc_operation *operation) {
    pid_t process = (pid_t)imported;
    link->last++;
    for (fs_block_walk walk = {&operation->target, operation->bytes}; fs_block_walk_next(&walk);) {
        for (size_t done = 0; done < walk.length; done += PIECE_BYTES) {
            size_t left = walk.length - done, position = walk.position + done;
            struct iovec target = {(void *)(walk.address + done),
                                   left < PIECE_BYTES ? left : PIECE_BYTES};
            int error = operation->verb == FS_OSC_PUT
                            ? put_piece(link, process, target, operation, position)
                            : get_piece(process, target, operation, position);
            if (error) return error;
        }
    }
    return MPI_SUCCESS;
}

const fs_osc_component fs_osc_plain = {
    .base = {"plain", "puts and gets between the processes of one host, for tests", query},
    .capabilities = {.crosses_nodes = true, .uses_keys = true},
    .expose = expose,
    .pack_key = pack_key,
    .withdraw = withdraw,
    .import = import,
    .issue = issue,
    .flush = flush,
    .is_complete = is_complete,
};
