// Making connections. The caller greets with the job's key, and the listener answers with the
// password in its contact record. When two ranks call each other at once, the lower rank's call
// wins.
#include "mtl/tcp/tcp.h"

#include "boot/boot.h"
#include "core/map.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

enum {
    ROUNDS = 3, // over all of a peer's addresses, when they refuse
    EVENTS_PER_POLL = 64,
    MAX_STRANGERS = 256, // beyond this the oldest is dropped; a peer that is, calls again
    GREETING_LIMIT_NS = 1000000000, // so is a caller that stays silent for this long
};

typedef struct {
    unsigned char key[FS_JOB_KEY_BYTES];
    int32_t caller, callee;
} greeting;

typedef struct {
    uint64_t password;
    uint64_t is_welcome; // if not, the caller awaits the listener's own call
} response;

typedef struct call {
    enum { DIALLING, GREETED, YIELDED, ESTABLISHED, INCOMING } state;
    int socket, peer;
    fs_tcp_contact contact; // outgoing
    size_t attempts;
    uint64_t began_ns, dialled_ns;
    union {
        greeting greeting;
        response response;
    } heard;
    size_t heard_bytes;
    TAILQ_ENTRY(call) link;
} call;

static int listener = -1, events = -1;
static uint64_t password;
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

// Every address gets a try. Silence is borne for as long as on any link, and refusal only briefly.
static bool may_dial(const call *outgoing, int failure) {
    if (outgoing->attempts < outgoing->contact.count) return true;
    if (fs_tcp_has_timed_out(fs_now_ns() - outgoing->began_ns)) return false;
    return failure == ETIMEDOUT || outgoing->attempts < ROUNDS * (size_t)outgoing->contact.count;
}

// A call that either end left lying while it computed is dropped as silent, and begins again.
static void forgive_delay(call *outgoing, int failure) {
    uint64_t now = fs_now_ns();
    if ((failure != ECONNRESET && failure != EPIPE) ||
        now - outgoing->dialled_ns < GREETING_LIMIT_NS)
        return;
    outgoing->attempts = 0;
    outgoing->began_ns = now;
}

// Returns 0 or an errno value, which is EAGAIN while the connection is still being made.
static int send_greeting(const call *outgoing) {
    greeting hello = {.caller = fs_job.rank, .callee = outgoing->peer};
    memcpy(hello.key, fs_job.key, sizeof hello.key);
    ssize_t sent = send(outgoing->socket, &hello, sizeof hello, MSG_NOSIGNAL);
    return sent == sizeof hello ? 0 : sent < 0 ? errno : EPROTO;
}

// A near peer is connected by the time that `connect` returns. It is greeted at once, since on a
// crowded host this rank's next turn may come after the listener has lost patience.
static void dial_next(call *outgoing, int failure) {
    forgive_delay(outgoing, failure);
    hang_up(outgoing);
    outgoing->heard_bytes = 0;
    while (may_dial(outgoing, failure)) {
        outgoing->dialled_ns = fs_now_ns();
        outgoing->socket =
            fs_tcp_dial(&outgoing->contact, outgoing->attempts++ % outgoing->contact.count);
        failure = outgoing->socket < 0 ? errno : send_greeting(outgoing);
        if (failure == 0 || (failure == EAGAIN && outgoing->socket >= 0)) {
            outgoing->state = failure ? DIALLING : GREETED;
            watch(EPOLL_CTL_ADD, outgoing->socket, failure ? EPOLLOUT : EPOLLIN, outgoing);
            return;
        }
        hang_up(outgoing);
    }
    fs_lose_peer(outgoing->peer,
                 failure == EMFILE ? "out of descriptors (see ulimit -n)" : strerror(failure));
}

static call *new_call(int peer) {
    call *made = FS_NEW(call);
    *made = (call){.socket = -1, .peer = peer, .began_ns = fs_now_ns()};
    fs_map_set(&calls, (uint64_t)peer, made);
    return made;
}

void fs_tcp_connect(int peer) {
    if (fs_map_find(&calls, (uint64_t)peer)) return;
    call *outgoing = new_call(peer);
    if (fs_tcp_find(peer, &outgoing->contact) == MPI_SUCCESS)
        dial_next(outgoing, 0);
    else
        fs_lose_peer(peer, fs_error_cause());
}

static void greet(call *outgoing) {
    int failure = send_greeting(outgoing);
    if (failure) {
        dial_next(outgoing, failure);
        return;
    }
    outgoing->state = GREETED;
    watch(EPOLL_CTL_MOD, outgoing->socket, EPOLLIN, outgoing);
}

// Reads no further than `bytes` in all. Returns 0 once they are there, or else an errno value.
static int hear(call *owner, size_t bytes) {
    ssize_t got = recv(owner->socket, (char *)&owner->heard + owner->heard_bytes,
                       bytes - owner->heard_bytes, 0);
    if (got <= 0) return got < 0 ? errno : ECONNRESET;
    return (owner->heard_bytes += (size_t)got) < bytes ? EAGAIN : 0;
}

static void hear_response(call *outgoing) {
    int failure = hear(outgoing, sizeof(response));
    if (failure == EAGAIN) return;
    if (failure || outgoing->heard.response.password != outgoing->contact.password) {
        dial_next(outgoing, failure ? failure : EPROTO);
    } else if (outgoing->heard.response.is_welcome) {
        outgoing->state = ESTABLISHED;
        on_established(outgoing->peer, take_socket(outgoing));
    } else {
        outgoing->state = YIELDED;
        hang_up(outgoing);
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

static void respond(call *incoming) {
    int peer = incoming->heard.greeting.caller;
    call *ours = fs_map_find(&calls, (uint64_t)peer);
    bool welcome = !ours || (ours->state != ESTABLISHED && peer < fs_job.rank);
    response reply = {password, welcome};
    if (send(incoming->socket, &reply, sizeof reply, MSG_NOSIGNAL) != sizeof reply || !welcome)
        return;
    if (!ours) ours = new_call(peer);
    hang_up(ours);
    ours->state = ESTABLISHED;
    on_established(peer, take_socket(incoming));
}

// On its last chance, a caller whose greeting is still incomplete is dropped.
static void hear_greeting(call *incoming, bool is_last_chance) {
    int failure = hear(incoming, sizeof(greeting));
    if (failure == EAGAIN && !is_last_chance) return;
    if (!failure && is_from_job(&incoming->heard.greeting)) respond(incoming);
    dismiss(incoming);
}

static void accept_call(void) {
    int socket = accept4(listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
    bool exhausted = socket < 0 && (errno == EMFILE || errno == ENFILE);
    if (exhausted && stranger_count == 0) fs_fatal("cannot accept a peer: %m (see ulimit -n)");
    if (exhausted || stranger_count == MAX_STRANGERS) hear_greeting(TAILQ_FIRST(&strangers), true);
    if (socket < 0) return;
    call *incoming = FS_NEW(call);
    *incoming = (call){.state = INCOMING, .socket = socket, .began_ns = fs_now_ns()};
    TAILQ_INSERT_TAIL(&strangers, incoming, link);
    stranger_count++;
    watch(EPOLL_CTL_ADD, socket, EPOLLIN, incoming);
}

// One event at a time, since handling one can end the call that another is about.
static bool handle_event(void) {
    struct epoll_event event;
    if (epoll_wait(events, &event, 1, 0) != 1) return false;
    call *ready = event.data.ptr;
    if (!ready)
        accept_call();
    else if (ready->state == DIALLING)
        greet(ready);
    else if (ready->state == GREETED)
        hear_response(ready);
    else
        hear_greeting(ready, false);
    return true;
}

void fs_tcp_handshake_poll(void) {
    for (int handled = 0; handled < EVENTS_PER_POLL && handle_event(); handled++) continue;
}

void fs_tcp_handshake_inspect(void) {
    uint64_t now = fs_now_ns();
    for (call *each = TAILQ_FIRST(&strangers), *next; each; each = next) {
        next = TAILQ_NEXT(each, link);
        if (now - each->began_ns > GREETING_LIMIT_NS) hear_greeting(each, true);
    }
}

int fs_tcp_handshake_descriptor(void) { return events; }

int fs_tcp_handshake_open(void (*established)(int peer, int socket)) {
    on_established = established;
    fs_random_bytes(&password, sizeof password);
    FS_TRY(fs_tcp_listen(password, &listener));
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
