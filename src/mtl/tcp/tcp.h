// Messages over TCP: one connection a pair, made on first use. Private to this component.
#ifndef FS_MTL_TCP_TCP_H
#define FS_MTL_TCP_TCP_H

#include "mtl/component.h"

#include "core/progress.h"

#include <netinet/in.h>

enum { FS_TCP_MAX_ADDRESSES = 8 };

// Where a rank listens. An IPv4 address is in its IPv6-mapped form.
typedef struct {
    uint16_t port; // in network order
    uint16_t count;
    uint64_t password; // random; with it the listener proves to a caller that it is that rank
    struct in6_addr addresses[FS_TCP_MAX_ADDRESSES];
} fs_tcp_contact;

// Opens a listening socket and publishes its contact record.
int fs_tcp_listen(uint64_t password, int *listener);
// A peer's contact record, with the addresses that are likeliest to reach it first.
int fs_tcp_find(int peer, fs_tcp_contact *contact);
// Starts to connect to one of them. Returns the socket, or -1 with errno set.
int fs_tcp_dial(const fs_tcp_contact *contact, size_t which);

// Makes the kernel end an idle connection whose link is cut.
void fs_tcp_probe_when_idle(int socket);
// Whether a connection that is not idle has had no answer for too long.
bool fs_tcp_is_cut(int socket);
bool fs_tcp_has_timed_out(uint64_t silence_ns);

// The handshake. It calls `established` with each socket that has proved to be a peer's.
int fs_tcp_handshake_open(void (*established)(int peer, int socket));
void fs_tcp_handshake_close(void);
// Starts to connect, unless that is under way.
void fs_tcp_connect(int peer);
// Readable when fs_tcp_handshake_poll has work.
int fs_tcp_handshake_descriptor(void);
void fs_tcp_handshake_poll(void);
// Drops the callers that have stayed silent.
void fs_tcp_handshake_inspect(void);

#endif
