// A strict stand-in for libibverbs, for the processes of one host. It does the least that a real
// device may: writes and reads happen only once the queue has been polled for a while, a completed
// write is not yet visible, datagrams get lost, and atomics are not atomic against the CPU.
// Whatever a device would refuse ends the process with a message.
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

#include "traffic.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <sys/socket.h>
#include <sys/un.h>

enum { MAX_KEYS = 1 << 16, MAX_QPS = 256, MAX_INLINE = 128 };
enum { LIVE_PORT = 2 }; // each device's first port is down

#define REQUIRE(condition, ...)                                                                    \
    ((condition) ? (void)0                                                                         \
                 : (fprintf(stderr, "verbs double: " __VA_ARGS__), fputc('\n', stderr), abort()))

// ---- profile.c

typedef struct {
    const char *name;
    int max_qp, max_srq_wr; // a device without a shared receive queue has 0
    uint32_t max_inline, max_message;
    int reads_served, reads_begun;
    bool has_atomics, is_infiniband, has_only_datagrams, pages_on_demand;
    enum ibv_mtu mtu;
} device_profile;

// A network is a letter, or one of these. On one with a capital letter, a node's devices do not
// reach each other.
enum { CUT_OFF = '-', DOWN = '!' };

typedef struct {
    device_profile profile;
    int rank, node;
    int devices;
    struct {
        char network;
        int gigabits;
    } links[MAX_DEVICES];
    long qp_share;   // the ranks of a node get equal shares of its device's queue pairs
    int full_device; // has no reliable queue pair left; or -1
    size_t memlock;
    int pkey_index, service_level, traffic_class; // the only ones that the fabric carries
    enum { NOTHING_FAILS, PORT_FAILS, QUEUE_PAIR_FAILS, DEVICE_FAILS } failure;
} double_setup;

extern double_setup setup;

// ---- The state

typedef struct {
    atomic_bool atomic_unit_busy;
    _Atomic uint32_t receiving_qps[MAX_QPS]; // their numbers, by slot
    struct key {
        _Atomic uint32_t value; // 0 while free; its slot, and above that a count of the slot's uses
        int access, device;
        uintptr_t start, end;
    } keys[MAX_KEYS];
} card;

// A GID holds one of these.
typedef struct {
    int32_t network, node;
    int32_t pid, file, device;
} identity;

typedef struct {
    uint64_t id;
    struct ibv_sge segment;
} receive;

typedef struct {
    receive *slots;
    size_t depth, posted, taken, most_posted;
} receive_queue;

typedef struct {
    struct ibv_send_wr wr;
    struct ibv_sge segment;
    identity destination, source;
    char inline_data[MAX_INLINE];
    unsigned polls_to_wait;
    enum ibv_wc_status status;
} request;

// A write that the target's NIC has acknowledged, and that has not reached its memory.
typedef struct late_write {
    STAILQ_ENTRY(late_write) link;
    uint32_t key;
    uintptr_t address;
    size_t bytes;
    char data[];
} late_write;

typedef struct {
    struct ibv_qp base;
    identity peer;
    uint32_t peer_qp, inline_bytes, qkey;
    bool is_in_partition;
    // Requests up to `executed` have happened; their slots are free up to `retired`.
    request *requests;
    size_t depth, posted, executed, retired;
    receive_queue receives;
    STAILQ_HEAD(, late_write) late_writes;
    size_t late_bytes;
} queue_pair;

typedef struct {
    struct ibv_srq base;
    receive_queue receives;
} shared_receives;

// It holds the completions of receives that were found while another queue was polled.
typedef struct {
    struct ibv_cq base;
    struct ibv_wc *arrivals;
    size_t added, taken;
} completion_queue;

typedef struct {
    pthread_mutex_t lock; // guards everything here against `retrier`
    int pid, file;
    card *card;
    int socket;
    queue_pair *qps[MAX_QPS]; // a queue pair's slot is its number modulo this
    long qp_count;
    size_t users;
    atomic_size_t registered_bytes, objects;
    size_t reliable_requests;
    bool has_event;
    struct ibv_async_event event;
    // Retries sends that found no room, as a NIC would while the process does other things.
    pthread_t retrier;
    pthread_cond_t stalled;
    bool closing;
} nic_state;

extern nic_state nic;

// ---- device.c

socklen_t socket_name(int pid, struct sockaddr_un *name);
card *card_of(identity owner);
identity identity_of(const struct ibv_context *context);
uint16_t lid_of(identity owner);
bool can_reach(const struct ibv_context *from, identity to);

// ---- memory.c

void require_key(identity owner, uint32_t key, uintptr_t start, size_t bytes, int access);

// ---- objects.c

// These count the objects, so that a leak is noticed.
void *create_object(size_t bytes);
int destroy_object(void *object);

// ---- queues.c

extern const struct ibv_context_ops queue_operations;
void *retry_stalled_sends(void *unused);
void drop_late_writes(queue_pair *pair);

#endif
