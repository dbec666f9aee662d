#include "core/local.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

fs_local_address fs_local_name(const char *format, ...) {
    fs_local_address address = {.name.sun_family = AF_UNIX};
    char *text = address.name.sun_path + 1; // the zero byte before it makes the name abstract
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof address.name.sun_path - 1, format, arguments);
    va_end(arguments);
    address.length = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + strlen(text));
    return address;
}

int fs_local_open(int type, const fs_local_address *address) {
    int opened = socket(AF_UNIX, type | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (opened < 0 || (!setsockopt(opened, SOL_SOCKET, SO_PASSCRED, &(int){1}, sizeof(int)) &&
                       !bind(opened, (const struct sockaddr *)&address->name, address->length)))
        return opened;
    close(opened);
    return -1;
}

bool fs_local_connect(int socket, const fs_local_address *address) {
    return connect(socket, (const struct sockaddr *)&address->name, address->length) == 0;
}

int fs_local_send(int socket, const fs_local_address *to, const void *data, size_t bytes,
                  int file) {
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof file)] = {0};
    struct msghdr message = {.msg_name = (void *)&to->name,
                             .msg_namelen = to->length,
                             .msg_iov = &(struct iovec){(void *)data, bytes},
                             .msg_iovlen = 1};
    if (file >= 0) {
        message.msg_control = control;
        message.msg_controllen = sizeof control;
        struct cmsghdr *rights = CMSG_FIRSTHDR(&message);
        *rights = (struct cmsghdr){CMSG_LEN(sizeof file), SOL_SOCKET, SCM_RIGHTS};
        memcpy(CMSG_DATA(rights), &file, sizeof file);
    }
    return sendmsg(socket, &message, 0) < 0 ? errno : 0;
}

bool fs_local_receive(int socket, void *data, size_t capacity, fs_local_envelope *out) {
    // With room for exactly one descriptor, the kernel closes any others.
    enum { CONTROL_BYTES = CMSG_SPACE(sizeof(struct ucred)) + CMSG_LEN(sizeof(int)) };
    _Alignas(struct cmsghdr) char control[CONTROL_BYTES];
    struct msghdr message = {.msg_iov = &(struct iovec){data, capacity},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    if (recvmsg(socket, &message, MSG_CMSG_CLOEXEC) < 0) return false;
    struct ucred sender = {.uid = (uid_t)-1};
    int file = -1;
    for (struct cmsghdr *part = CMSG_FIRSTHDR(&message); part; part = CMSG_NXTHDR(&message, part)) {
        if (part->cmsg_type == SCM_CREDENTIALS) memcpy(&sender, CMSG_DATA(part), sizeof sender);
        if (part->cmsg_type == SCM_RIGHTS) memcpy(&file, CMSG_DATA(part), sizeof file);
    }
    if (sender.uid != getuid()) {
        if (file >= 0) close(file);
        return false;
    }
    *out = (fs_local_envelope){sender.pid, file, file < 0 && (message.msg_flags & MSG_CTRUNC)};
    return true;
}
