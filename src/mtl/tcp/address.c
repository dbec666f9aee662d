// Which addresses a rank offers, and which of a peer's to try first.
#include "mtl/tcp/tcp.h"

#include "boot/boot.h"

#include <errno.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CONTACT_KEY "tcp"

static fs_tcp_contact own_contact;

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} socket_address;

static struct in6_addr mapped(in_addr_t v4) {
    return (struct in6_addr){.s6_addr32 = {0, 0, htonl(0xffff), v4}};
}

static socket_address socket_address_of(const struct in6_addr *address, uint16_t port) {
    if (IN6_IS_ADDR_V4MAPPED(address))
        return (socket_address){.v4 = {AF_INET, port, {address->s6_addr32[3]}}};
    return (socket_address){.v6 = {AF_INET6, port, .sin6_addr = *address}};
}

// BBR spreads a burst over time at the rate that it last saw, and so delays every message that
// follows a pause. Any other choice of the administrator's stands, and every user may ask for Reno.
// This comes before the connection, at which BBR would turn pacing on. Accepted sockets inherit it.
static void avoid_pacing(int socket) {
    char name[16] = "";
    getsockopt(socket, IPPROTO_TCP, TCP_CONGESTION, name, &(socklen_t){sizeof name});
    if (strncmp(name, "bbr", 3) == 0) setsockopt(socket, IPPROTO_TCP, TCP_CONGESTION, "reno", 4);
}

static int open_socket(const socket_address *address) {
    int made = socket(address->any.sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (made >= 0) avoid_pacing(made);
    return made;
}

static void offer(const struct ifaddrs *interface) {
    const char *wanted = fs_setting_text(FS_SETTING_TCP_INTERFACE);
    const socket_address *address = (const socket_address *)interface->ifa_addr;
    bool suits = *wanted ? fs_text_matches(interface->ifa_name, wanted)
                         : !(interface->ifa_flags & IFF_LOOPBACK);
    if (!suits || !address || !(interface->ifa_flags & IFF_RUNNING) ||
        own_contact.count == FS_TCP_MAX_ADDRESSES)
        return;
    if (address->any.sa_family == AF_INET)
        own_contact.addresses[own_contact.count++] = mapped(address->v4.sin_addr.s_addr);
    if (address->any.sa_family == AF_INET6 && !IN6_IS_ADDR_LINKLOCAL(&address->v6.sin6_addr))
        own_contact.addresses[own_contact.count++] = address->v6.sin6_addr;
}

// Fills the contact record, and gives the address to listen on: a job on one host stays on
// loopback.
static int choose_addresses(struct in6_addr *listen_on) {
    own_contact = (fs_tcp_contact){0};
    if (fs_job.hosts == 1) {
        *listen_on = own_contact.addresses[own_contact.count++] = mapped(htonl(INADDR_LOOPBACK));
        return MPI_SUCCESS;
    }
    struct ifaddrs *interfaces;
    if (getifaddrs(&interfaces) != 0) return fs_error(MPI_ERR_OTHER, "getifaddrs: %m");
    for (const struct ifaddrs *each = interfaces; each; each = each->ifa_next) offer(each);
    freeifaddrs(interfaces);
    const char *wanted = fs_setting_text(FS_SETTING_TCP_INTERFACE);
    if (own_contact.count == 0)
        return fs_error(MPI_ERR_OTHER, "no running interface %s%s has an address",
                        *wanted ? "named " : "but loopback", wanted);
    *listen_on = mapped(htonl(INADDR_ANY));
    for (size_t i = 0; i < own_contact.count; i++)
        if (!IN6_IS_ADDR_V4MAPPED(&own_contact.addresses[i])) *listen_on = in6addr_any;
    return MPI_SUCCESS;
}

int fs_tcp_listen(uint64_t password, int *listener) {
    struct in6_addr listen_on;
    FS_TRY(choose_addresses(&listen_on));
    own_contact.password = password;
    socket_address address = socket_address_of(&listen_on, 0);
    socklen_t length = sizeof address;
    int made = open_socket(&address), status;
    fs_tcp_probe_when_idle(made); // accepted sockets inherit it
    if (address.any.sa_family == AF_INET6)
        setsockopt(made, IPPROTO_IPV6, IPV6_V6ONLY, &(int){0}, sizeof(int));
    if (made < 0 || bind(made, &address.any, length) || listen(made, SOMAXCONN) ||
        getsockname(made, &address.any, &length)) {
        status = fs_error(MPI_ERR_OTHER, "cannot listen on a TCP port: %m (see ulimit -n)");
    } else {
        own_contact.port = address.v4.sin_port; // at the same place in both families
        status = fs_boot_publish(CONTACT_KEY, &own_contact, sizeof own_contact);
    }
    if (status == MPI_SUCCESS)
        *listener = made;
    else
        close(made);
    return status;
}

// How many leading bits an address shares with the nearest of ours. One that we have too, as on a
// container bridge, leads back to this host unless the peer is here, so it ranks last.
static int closeness(const struct in6_addr *address) {
    int best = 0;
    for (size_t i = 0; i < own_contact.count; i++) {
        int word = 0;
        const uint32_t *ours = own_contact.addresses[i].s6_addr32;
        while (word < 4 && ours[word] == address->s6_addr32[word]) word++;
        if (word == 4) return -1;
        int bits = 32 * word + __builtin_clz(ntohl(ours[word] ^ address->s6_addr32[word]));
        best = FS_MAX(best, bits);
    }
    return best;
}

static int closest_first(const void *a, const void *b) { return closeness(b) - closeness(a); }

int fs_tcp_find(int peer, fs_tcp_contact *contact) {
    size_t bytes;
    FS_TRY(fs_boot_lookup(peer, CONTACT_KEY, contact, sizeof *contact, &bytes));
    if (bytes != sizeof *contact || contact->count == 0 || contact->count > FS_TCP_MAX_ADDRESSES)
        return fs_error(MPI_ERR_OTHER, "its TCP address is malformed");
    qsort(contact->addresses, contact->count, sizeof *contact->addresses, closest_first);
    return MPI_SUCCESS;
}

int fs_tcp_dial(const fs_tcp_contact *contact, size_t which) {
    socket_address address = socket_address_of(&contact->addresses[which], contact->port);
    int made = open_socket(&address);
    if (made < 0) return -1;
    // Two tries, three seconds in all, and then the next address gets its turn.
    setsockopt(made, IPPROTO_TCP, TCP_SYNCNT, &(int){1}, sizeof(int));
    fs_tcp_probe_when_idle(made);
    if (connect(made, &address.any, sizeof address) == 0 || errno == EINPROGRESS) return made;
    int failure = errno;
    close(made);
    errno = failure;
    return -1;
}
