// Making connections. The caller sends a greeting with the job's key; the listener answers with one
// byte. When two ranks call each other at once, the lower rank's call wins.
#include "mtl/tcp/tcp.h"

#include "boot/boot.h"
#include "core/map.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

enum {
    ROUNDS = 3,          // over all of a peer's addresses
    MAX_STRANGERS = 256, // beyond this the oldest is dropped; a peer that is, calls again
};
enum { WELCOME = 'Y', AWAIT_MY_CALL = 'W' };

typedef struct {
    unsigned char key[FS_JOB_KEY_BYTES];
    int32_t caller, callee;
} greeting;

typedef struct call {
    enum { DIALLING, GREETED, YIELDED, ESTABLISHED, INCOMING } state;
    int socket, peer;
    fs_tcp_card card; // outgoing
    size_t attempts;
    greeting heard; // incoming
    size_t heard_bytes;
    TAILQ_ENTRY(call) link;
} call;

static int listener = -1, events = -1;
static void (*on_established)(int peer, int socket);
static fs_map calls; // by peer: our call to it, or just the mark that we are connected
static TAILQ_HEAD(, call) strangers = TAILQ_HEAD_INITIALIZER(strangers);
static size_t stranger_count;

static void watch(int operation, int socket, uint32_t wanted, call *owner) {
    epoll_ctl(events, operation, socket, &(struct epoll_event){wanted, {.ptr = owner}});
}

// Closing alone would not leave the epoll set if a forked child holds the socket too.
static int take_socket(call *owner) {
    int socket = owner->socket;
    if (socket >= 0) epoll_ctl(events, EPOLL_CTL_DEL, socket, NULL);
    owner->socket = -1;
    return socket;
}

static void hang_up(call *owner) {
    if (owner->socket >= 0) close(take_socket(owner));
}

static void dial_next(call *outgoing, int failure) {
    hang_up(outgoing);
    while (outgoing->attempts < ROUNDS * (size_t)outgoing->card.count) {
        outgoing->socket =
            fs_tcp_dial(&outgoing->card, outgoing->attempts++ % outgoing->card.count);
        if (outgoing->socket >= 0) {
            outgoing->state = DIALLING;
            watch(EPOLL_CTL_ADD, outgoing->socket, EPOLLOUT, outgoing);
            return;
        }
        failure = errno;
    }
    fs_lose_peer(outgoing->peer,
                 failure == EMFILE ? "out of descriptors (see ulimit -n)" : strerror(failure));
}

static call *new_call(int peer) {
    call *made = FS_NEW(call);
    *made = (call){.socket = -1, .peer = peer};
    fs_map_set(&calls, (uint64_t)peer, made);
    return made;
}

void fs_tcp_connect(int peer) {
    if (fs_map_find(&calls, (uint64_t)peer)) return;
    call *outgoing = new_call(peer);
    if (fs_tcp_find(peer, &outgoing->card) == MPI_SUCCESS)
        dial_next(outgoing, 0);
    else
        fs_lose_peer(peer, fs_error_cause());
}

static void greet(call *outgoing) {
    greeting hello = {.caller = fs_job.rank, .callee = outgoing->peer};
    memcpy(hello.key, fs_job.key, sizeof hello.key);
    if (send(outgoing->socket, &hello, sizeof hello, MSG_NOSIGNAL) != sizeof hello) {
        dial_next(outgoing, errno);
        return;
    }
    outgoing->state = GREETED;
    watch(EPOLL_CTL_MOD, outgoing->socket, EPOLLIN, outgoing);
}

static void hear_answer(call *outgoing) {
    char answer = 0;
    ssize_t got = recv(outgoing->socket, &answer, 1, 0);
    if (answer == WELCOME) {
        outgoing->state = ESTABLISHED;
        on_established(outgoing->peer, take_socket(outgoing));
    } else if (answer == AWAIT_MY_CALL) {
        outgoing->state = YIELDED;
        hang_up(outgoing);
    } else if (got >= 0 || errno != EAGAIN) {
        dial_next(outgoing, got < 0 ? errno : ECONNRESET);
    }
}

static void dismiss(call *stranger) {
    hang_up(stranger);
    TAILQ_REMOVE(&strangers, stranger, link);
    stranger_count--;
    free(stranger);
}

static bool is_from_job(const greeting *heard) {
    return fs_job_key_matches(heard->key) && heard->callee == fs_job.rank && heard->caller >= 0 &&
           heard->caller < fs_job.size && heard->caller != fs_job.rank;
}

static void answer(call *incoming) {
    int peer = incoming->heard.caller;
    call *ours = fs_map_find(&calls, (uint64_t)peer);
    bool welcome = !ours || (ours->state != ESTABLISHED && peer < fs_job.rank);
    char reply = welcome ? WELCOME : AWAIT_MY_CALL;
    if (send(incoming->socket, &reply, 1, MSG_NOSIGNAL) != 1 || !welcome) return;
    if (!ours) ours = new_call(peer);
    hang_up(ours);
    ours->state = ESTABLISHED;
    on_established(peer, take_socket(incoming));
}

static void hear_greeting(call *incoming) {
    ssize_t got = recv(incoming->socket, (char *)&incoming->heard + incoming->heard_bytes,
                       sizeof incoming->heard - incoming->heard_bytes, 0);
    if (got < 0 && errno == EAGAIN) return;
    if (got > 0 && (incoming->heard_bytes += (size_t)got) < sizeof incoming->heard) return;
    if (got > 0 && is_from_job(&incoming->heard)) answer(incoming);
    dismiss(incoming);
}

static void accept_call(void) {
    int socket = accept4(listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
    bool exhausted = socket < 0 && (errno == EMFILE || errno == ENFILE);
    if (exhausted && stranger_count == 0) fs_fatal("cannot accept a peer: %m (see ulimit -n)");
    if (exhausted || stranger_count == MAX_STRANGERS) dismiss(TAILQ_FIRST(&strangers));
    if (socket < 0) return;
    call *incoming = FS_NEW(call);
    *incoming = (call){.state = INCOMING, .socket = socket};
    TAILQ_INSERT_TAIL(&strangers, incoming, link);
    stranger_count++;
    watch(EPOLL_CTL_ADD, socket, EPOLLIN, incoming);
}

// One event at a time, since handling one can end the call that another is about.
void fs_tcp_handshake_poll(void) {
    struct epoll_event event;
    if (epoll_wait(events, &event, 1, 0) != 1) return;
    call *ready = event.data.ptr;
    if (!ready)
        accept_call();
    else if (ready->state == DIALLING)
        greet(ready);
    else if (ready->state == GREETED)
        hear_answer(ready);
    else
        hear_greeting(ready);
}

int fs_tcp_handshake_descriptor(void) { return events; }

int fs_tcp_handshake_open(void (*established)(int peer, int socket)) {
    on_established = established;
    FS_TRY(fs_tcp_listen(&listener));
    events = epoll_create1(EPOLL_CLOEXEC);
    if (events < 0) {
        int status = fs_error(MPI_ERR_OTHER, "epoll_create1: %m (see ulimit -n)");
        close(listener);
        return status;
    }
    watch(EPOLL_CTL_ADD, listener, EPOLLIN, NULL);
    return MPI_SUCCESS;
}

static void forget(void *record) {
    hang_up(record);
    free(record);
}

void fs_tcp_handshake_close(void) {
    for (call *each = TAILQ_FIRST(&strangers), *next; each; each = next) {
        next = TAILQ_NEXT(each, link);
        dismiss(each);
    }
    fs_map_clear(&calls, forget);
    close(events);
    close(listener);
}
