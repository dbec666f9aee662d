// Between nodes, the bare code has one socket.
#include "floor.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

// ---- By MPI

static MPI_Win unlocked; // a second window

static void exchange_word_puts(void) { exchange_puts(sizeof *origin); }

static void exchange_block_puts(void) { exchange_puts(BLOCK); }

static void exchange_stream_puts(void) { exchange_puts(STREAM); }

static void put_word(void) {
    if (rank > 0) return;
    MPI_Put(origin, 1, MPI_DOUBLE, 1, 0, 1, MPI_DOUBLE, win);
    MPI_Win_flush(1, win);
}

static void lock_and_put_word(void) {
    if (rank > 0) return;
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, unlocked);
    MPI_Put(origin, 1, MPI_DOUBLE, 1, 0, 1, MPI_DOUBLE, unlocked);
    MPI_Win_unlock(1, unlocked);
}

static void get_stream(void) {
    if (rank > 0) return;
    MPI_Get(origin, STREAM, MPI_BYTE, 1, 0, STREAM, MPI_BYTE, win);
    MPI_Win_flush(1, win);
}

// ---- By the socket. It spins, as an MPI does.

static int peer;

static size_t count_moved(ssize_t result, const char *call) {
    require(result > 0 || (result < 0 && errno == EAGAIN), call);
    return result > 0 ? (size_t)result : 0;
}

// Sends from `origin` while it receives into `target`.
static void move(size_t to_send, size_t to_receive) {
    for (size_t sent = 0, received = 0; sent < to_send || received < to_receive;) {
        if (sent < to_send)
            sent += count_moved(
                send(peer, (char *)origin + sent, to_send - sent, MSG_DONTWAIT | MSG_NOSIGNAL),
                "send");
        if (received < to_receive)
            received += count_moved(
                recv(peer, (char *)target + received, to_receive - received, MSG_DONTWAIT), "recv");
    }
}

static void ask_and_answer(size_t request_bytes, size_t reply_bytes) {
    rank == 0 ? move(request_bytes, 0) : move(0, request_bytes);
    rank == 0 ? move(0, reply_bytes) : move(reply_bytes, 0);
}

static void send_word_and_acknowledge(void) { ask_and_answer(sizeof *origin, 1); }

static void request_stream(void) { ask_and_answer(1, STREAM); }

static void exchange_words_and_acknowledge(void) {
    move(sizeof *origin, sizeof *origin);
    move(1, 1);
}

static void exchange_blocks(void) { move(BLOCK, BLOCK); }

static void exchange_blocks_and_acknowledge(void) {
    move(BLOCK, BLOCK);
    move(1, 1);
}

static void exchange_streams_and_acknowledge(void) {
    move(STREAM, STREAM);
    move(1, 1);
}

static void connect_ranks(void) {
    struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    socklen_t length = sizeof address;
    peer = socket(AF_INET, SOCK_STREAM, 0);
    require(peer >= 0, "socket");
    setsockopt(peer, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    setsockopt(peer, IPPROTO_TCP, TCP_CONGESTION, "reno", 4); // it paces nothing
    if (rank == 0)
        require(!bind(peer, (void *)&address, length) && !listen(peer, 1) &&
                    !getsockname(peer, (void *)&address, &length),
                "listen");
    MPI_Bcast(&address, sizeof address, MPI_BYTE, 0, MPI_COMM_WORLD);
    if (rank == 0)
        require((peer = accept(peer, NULL, NULL)) >= 0, "accept");
    else
        require(!connect(peer, (void *)&address, length), "connect");
}

void compare_over_tcp(void) {
    double word;
    MPI_Win_create(&word, sizeof word, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &unlocked);
    connect_ranks();
    compare("put 8 bytes", put_word, send_word_and_acknowledge, 500);
    compare("lock, put 8 bytes, unlock", lock_and_put_word, send_word_and_acknowledge, 500);
    compare("put 8 bytes both ways", exchange_word_puts, exchange_words_and_acknowledge, 500);
    compare("put 32 KiB both ways", exchange_block_puts, exchange_blocks_and_acknowledge, 200);
    compare("the same, bare without an acknowledgement", exchange_block_puts, exchange_blocks, 200);
    compare("put 1 MiB both ways", exchange_stream_puts, exchange_streams_and_acknowledge, 20);
    compare("get 1 MiB", get_stream, request_stream, 30);
    MPI_Win_free(&unlocked);
}
