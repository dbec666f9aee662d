// A strict stand-in for libibverbs, for the processes of one host. It does the least that a real
// device may: writes and reads happen only once the queue has been polled for a while, datagrams
// get lost, and atomics are not atomic against the CPU. Whatever a device would refuse ends the
// process with a message.
//
// A process's keys and queue pair states are in a memory file, which its GID names. RDMA is
// cross-memory attach, and sends are datagrams on a Unix socket.
#ifndef FS_TESTS_VERBS_DOUBLE_H
#define FS_TESTS_VERBS_DOUBLE_H

#pragma GCC visibility push(default)
#include <infiniband/verbs.h>
#pragma GCC visibility pop
#undef ibv_query_port
#undef ibv_reg_mr

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>

enum { MAX_KEYS = 1 << 16, MAX_QPS = 256, MAX_MESSAGE = 192 * 1024, MAX_INLINE = 64 };

#define REQUIRE(condition, ...)                                                                    \
    ((condition) ? (void)0                                                                         \
                 : (fprintf(stderr, "verbs double: " __VA_ARGS__), fputc('\n', stderr), abort()))

typedef struct {
    atomic_bool atomic_unit_busy;
    atomic_int qp_states[MAX_QPS];
    struct key {
        _Atomic uint32_t value; // 0 while free; its slot, and above that a count of the slot's uses
        int access;
        uintptr_t start, end;
    } keys[MAX_KEYS];
} card;

typedef struct {
    int32_t pid, file;
} identity;

typedef struct {
    uint64_t id;
    struct ibv_sge segment;
} receive;

typedef struct {
    receive *slots;
    size_t depth, posted, taken;
} receive_queue;

typedef struct {
    struct ibv_send_wr wr;
    struct ibv_sge segment;
    identity destination;
    char inline_data[MAX_INLINE];
    unsigned polls_to_wait;
} request;

typedef struct {
    struct ibv_qp base;
    identity peer;
    uint32_t peer_qp, inline_bytes, qkey;
    // Requests up to `executed` have happened; their slots are free up to `retired`.
    request *requests;
    size_t depth, posted, executed, retired;
    receive_queue receives;
} queue_pair;

typedef struct {
    struct ibv_srq base;
    receive_queue receives;
} shared_receives;

typedef struct {
    struct ibv_context base;
    pthread_mutex_t lock; // guards everything here against `retrier`
    identity self;
    card *card;
    int socket;
    queue_pair *qps[MAX_QPS];
    size_t users;
    atomic_size_t registered_bytes, objects;
    // Retries sends that found no room, as a NIC would while the process does other things.
    pthread_t retrier;
    pthread_cond_t stalled;
    bool closing;
} nic_state;

extern nic_state nic;

socklen_t socket_name(identity of, struct sockaddr_un *name);
card *card_of(identity owner);
void require_key(const card *owner, uint32_t key, uintptr_t start, size_t bytes, int access);

extern const struct ibv_context_ops queue_operations;
void *retry_stalled_sends(void *unused);

#endif
