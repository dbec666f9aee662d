// Sockets between the processes of one host. Their names are abstract, so they leave no file
// behind, and they reach exactly the processes of one network namespace.
#ifndef FS_CORE_LOCAL_H
#define FS_CORE_LOCAL_H

#include "core/base.h"

#include <sys/socket.h>
#include <sys/un.h>

typedef struct {
    struct sockaddr_un name;
    socklen_t length;
} fs_local_address;

fs_local_address fs_local_name(const char *format, ...) FS_PRINTF(1);

// Opens a non-blocking socket of this type at `address`. Returns -1 and sets errno if it fails.
int fs_local_open(int type, const fs_local_address *address);
// Returns false and sets errno if it fails.
bool fs_local_connect(int socket, const fs_local_address *address);

// Sends a datagram, with `file` unless that is negative. Returns 0 or an errno value.
int fs_local_send(int socket, const fs_local_address *to, const void *data, size_t bytes, int file);

typedef struct {
    pid_t sender;
    int file;          // or -1
    bool file_is_lost; // one was sent, but no descriptor was free for it
} fs_local_envelope;

// Takes the next datagram from a socket that fs_local_open made. Returns false if there is none, or
// if another user sent it: anyone can write to an abstract name.
bool fs_local_receive(int socket, void *data, size_t capacity, fs_local_envelope *out);

#endif
