// Moving bytes over established connections.
#include "mtl/tcp/tcp.h"

#include "core/agent.h"
#include "core/map.h"
#include "datatype/walk.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

enum {
    PRIORITY = 20,
    BUFFER_BYTES = 80 * 1024,
    // What is read along with the header of a streamed payload has to be copied again.
    FIRST_READ_BYTES = 2048,
    EVENTS_PER_POLL = 16,
    BLOCKS_PER_SEND = 256,
};

// Over loopback, a long stream in packets of this size moves twice as fast as in those of a
// connection's own buffer. A few such buffers go round, so memory does not grow with the peers.
enum { LARGE_BUFFER_BYTES = 510 * 1024, LARGE_BUFFERS = 4 };

typedef struct connection {
    int socket, peer;
    char *out;                 // `own_out`, or a large buffer until its packet has left
    size_t out_start, out_end; // what the kernel has not taken yet
    size_t in_start, in_end;   // a message's beginning; in_start is aligned as the stream is
    bool expects_stream;       // so the next read is short
    LIST_ENTRY(connection) in_all, in_stalled; // the latter while out_start < out_end
    _Alignas(8) char own_out[BUFFER_BYTES], in[BUFFER_BYTES];
} connection;

static int events = -1;
static fs_map connections; // by peer
static LIST_HEAD(, connection) all, stalled;

static struct {
    char *spare[LARGE_BUFFERS];
    size_t spare_count, made;
} large;

static void borrow_large_buffer(connection *link) {
    if (link->out != link->own_out) return;
    if (large.spare_count > 0) {
        link->out = large.spare[--large.spare_count];
    } else if (large.made < LARGE_BUFFERS) {
        link->out = fs_allocate(LARGE_BUFFER_BYTES);
        large.made++;
    }
}

static void return_large_buffer(connection *link) {
    if (link->out != link->own_out) large.spare[large.spare_count++] = link->out;
    link->out = link->own_out;
}

static connection *connection_to(int peer) { return fs_map_find(&connections, (uint64_t)peer); }

static bool is_stalled(const connection *link) { return link->out_start < link->out_end; }

// ---- The connection that was heard last

// Most polls just read from it, which saves its next message a system call. In a long dialogue it
// also leaves the epoll set, whose bookkeeping delays each packet, until a thread wants to sleep.
enum { POLLS_PER_SURVEY = 4, DIALOGUE_READS = 32, DIALOGUE_POLLS_PER_SURVEY = 16 };

static struct {
    connection *link;
    unsigned reads; // with none from another connection, and no sleep, in between
    bool is_in_dialogue;
    unsigned polls_before_survey;
} recent;

static void watch(int descriptor, connection *link) {
    if (epoll_ctl(events, EPOLL_CTL_ADD, descriptor, &(struct epoll_event){EPOLLIN, {.ptr = link}}))
        fs_fatal("cannot watch a socket: %m (see fs.epoll.max_user_watches)");
}

static void unwatch(const connection *link) {
    epoll_ctl(events, EPOLL_CTL_DEL, link->socket, NULL);
}

static void end_dialogue(void) {
    if (recent.is_in_dialogue) watch(recent.link->socket, recent.link);
    recent.is_in_dialogue = false;
    recent.reads = 0;
}

static void note_read_from(connection *link) {
    if (link != recent.link) end_dialogue();
    recent.link = link;
    if (recent.is_in_dialogue || ++recent.reads < DIALOGUE_READS || fs_progress_is_armed()) return;
    unwatch(link);
    recent.is_in_dialogue = true;
}

// ---- Sending and receiving

static void lose(connection *link, const char *cause) {
    fs_lose_peer(link->peer, cause);
    unwatch(link);
    if (recent.link == link) recent = (__typeof__(recent)){0};
}

// How many of `bytes` the kernel took. Those for a lost peer count as taken.
static size_t count_sent(connection *link, ssize_t result, size_t bytes) {
    if (result >= 0) return (size_t)result;
    if (errno == EAGAIN) return 0;
    lose(link, strerror(errno));
    return bytes;
}

static size_t transmit(connection *link, const void *data, size_t bytes) {
    return count_sent(link, send(link->socket, data, bytes, MSG_NOSIGNAL), bytes);
}

static bool resume_stalled(void) {
    bool worked = false;
    for (connection *link = LIST_FIRST(&stalled), *next; link; link = next) {
        next = LIST_NEXT(link, in_stalled);
        size_t sent = transmit(link, link->out + link->out_start, link->out_end - link->out_start);
        link->out_start += sent;
        worked |= sent > 0;
        if (is_stalled(link)) continue;
        LIST_REMOVE(link, in_stalled);
        return_large_buffer(link);
    }
    return worked;
}

static size_t read_into(connection *link, void *buffer, size_t bytes) {
    ssize_t got = recv(link->socket, buffer, bytes, 0);
    if (got > 0) {
        note_read_from(link);
        return (size_t)got;
    }
    if (got == 0 || errno != EAGAIN) lose(link, got == 0 ? "it closed its end" : strerror(errno));
    return 0;
}

// Returns whether anything had come.
static bool take_in(connection *link) {
    size_t wanted;
    void *destination = fs_mtl_receive_in_place(link->peer, &wanted);
    if (destination) {
        size_t got = read_into(link, destination, wanted);
        link->in_start = link->in_end = (link->in_start + got) % 8;
        link->expects_stream = true;
        if (got) fs_mtl_received_in_place(link->peer, got);
        return got > 0;
    }
    wanted =
        FS_MIN(BUFFER_BYTES - link->in_end, link->expects_stream ? FIRST_READ_BYTES : SIZE_MAX);
    size_t got = read_into(link, link->in + link->in_end, wanted);
    if (got == 0) return false;
    if (got == wanted) link->expects_stream = false;
    link->in_end += got;
    size_t used =
        fs_mtl_receive(link->peer, link->in + link->in_start, link->in_end - link->in_start);
    size_t from = link->in_start + used, left = link->in_end - from;
    link->in_start = from % 8;
    link->in_end = link->in_start + left;
    memmove(link->in + link->in_start, link->in + from, left);
    fs_mtl_push(link->peer); // the replies to all that was read leave together
    return true;
}

static bool poll_sockets(void) {
    bool worked = resume_stalled();
    if (recent.link && recent.polls_before_survey > 0) {
        recent.polls_before_survey--;
        return take_in(recent.link) || worked;
    }
    recent.polls_before_survey =
        (recent.is_in_dialogue ? DIALOGUE_POLLS_PER_SURVEY : POLLS_PER_SURVEY) - 1;
    struct epoll_event ready[EVENTS_PER_POLL];
    int count = epoll_wait(events, ready, EVENTS_PER_POLL, 0);
    for (int i = 0; i < count; i++)
        ready[i].data.ptr ? (void)take_in(ready[i].data.ptr) : fs_tcp_handshake_poll();
    return worked || count > 0;
}

static fs_rest arm_sockets(void) {
    end_dialogue();
    recent.polls_before_survey = 0;
    return LIST_EMPTY(&stalled) ? FS_REST_SLEEP : FS_REST_NAP;
}

static void inspect_sockets(void) {
    fs_tcp_handshake_inspect();
    connection *link;
    LIST_FOREACH (link, &all, in_all)
        if (fs_tcp_is_cut(link->socket)) lose(link, strerror(ETIMEDOUT));
}

static fs_source source = {
    .poll = poll_sockets, .arm = arm_sockets, .inspect = inspect_sockets, .costly = true};

// ---- The component

static void adopt(int peer, int socket) {
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    connection *link = fs_allocate(sizeof *link); // not zeroed: most of it may never be touched
    link->socket = socket;
    link->peer = peer;
    link->out = link->own_out;
    link->out_start = link->out_end = link->in_start = link->in_end = 0;
    link->expects_stream = false;
    fs_map_set(&connections, (uint64_t)peer, link);
    LIST_INSERT_HEAD(&all, link, in_all);
    watch(socket, link);
    fs_mtl_push(peer);
}

static int query(FS_UNUSED const void *job) { return PRIORITY; }

static int open_tcp(void) {
    events = epoll_create1(EPOLL_CLOEXEC);
    if (events < 0) return fs_error(MPI_ERR_OTHER, "epoll_create1: %m (see ulimit -n)");
    int status = fs_tcp_handshake_open(adopt);
    if (status != MPI_SUCCESS) {
        close(events);
        return status;
    }
    watch(fs_tcp_handshake_descriptor(), NULL);
    fs_progress_watch(events);
    fs_progress_add(&source);
    return MPI_SUCCESS;
}

static void disconnect(void *record) {
    close(((connection *)record)->socket);
    return_large_buffer(record);
    free(record);
}

static void close_tcp(void) {
    fs_progress_remove(&source);
    fs_progress_unwatch(events);
    fs_map_clear(&connections, disconnect);
    while (large.spare_count > 0) free(large.spare[--large.spare_count]);
    large.made = 0;
    recent = (__typeof__(recent)){0};
    LIST_INIT(&all);
    LIST_INIT(&stalled);
    fs_tcp_handshake_close();
    close(events);
}

static char *begin(int peer, FS_UNUSED size_t least, size_t *room) {
    connection *link = connection_to(peer);
    if (!link) fs_tcp_connect(peer);
    if (!link || is_stalled(link)) return NULL;
    borrow_large_buffer(link);
    *room = link->out == link->own_out ? BUFFER_BYTES : LARGE_BUFFER_BYTES;
    return link->out;
}

static void keep_unsent(connection *link, size_t sent, size_t bytes) {
    link->out_start = sent;
    link->out_end = bytes;
    if (!is_stalled(link)) {
        return_large_buffer(link);
        return;
    }
    LIST_INSERT_HEAD(&stalled, link, in_stalled);
    fs_agent_attend();
}

static void end(int peer, size_t bytes, FS_UNUSED bool urgent) {
    connection *link = connection_to(peer);
    keep_unsent(link, transmit(link, link->out, bytes), bytes);
}

static bool is_sending(int peer) {
    const connection *link = connection_to(peer);
    return link && is_stalled(link);
}

static bool is_connecting(int peer) { return !connection_to(peer); }

static size_t send_in_place(int peer, size_t packet_bytes, const fs_buffer *payload,
                            size_t position) {
    connection *link = connection_to(peer);
    if (is_stalled(link)) return 0;
    struct iovec parts[1 + BLOCKS_PER_SEND];
    parts[0] = (struct iovec){link->out, packet_bytes};
    size_t bytes = fs_buffer_bytes(payload) - position;
    size_t count = 1 + fs_buffer_list_blocks(payload, position, &bytes, parts + 1, BLOCKS_PER_SEND);
    ssize_t result = sendmsg(link->socket, &(struct msghdr){.msg_iov = parts, .msg_iovlen = count},
                             MSG_NOSIGNAL);
    size_t sent = count_sent(link, result, packet_bytes + bytes);
    keep_unsent(link, FS_MIN(sent, packet_bytes), packet_bytes);
    return sent - link->out_start;
}

const fs_mtl_component fs_mtl_tcp = {
    .base = {"tcp", "TCP sockets", query},
    .open = open_tcp,
    .close = close_tcp,
    .begin = begin,
    .end = end,
    .is_sending = is_sending,
    .is_connecting = is_connecting,
    .send_in_place = send_in_place,
};
