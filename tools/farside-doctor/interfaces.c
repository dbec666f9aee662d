// The network interfaces that TCP may use.
#include "ports.h"

#include "boot/boot.h"

#include <ifaddrs.h>
#include <net/if.h>
#include <netdb.h>
#include <stdio.h>

// 0 if the kernel does not know. The label of a second address, as in "eth0:1", has no folder.
static int attribute_of(const char *interface, const char *attribute) {
    char path[64], text[32];
    snprintf(path, sizeof path, "/sys/class/net/%.*s/%s", (int)strcspn(interface, ":"), interface,
             attribute);
    FILE *file = fopen(path, "re");
    if (!file) return 0;
    size_t value;
    bool is_known = fgets(text, sizeof text, file) && fs_parse_number(text, &value);
    fclose(file);
    return is_known ? (int)value : 0;
}

static bool has_routable_address(const struct ifaddrs *interface) {
    const struct sockaddr_in6 *address = (const struct sockaddr_in6 *)interface->ifa_addr;
    if (!address || !(interface->ifa_flags & IFF_RUNNING)) return false;
    return address->sin6_family == AF_INET ||
           (address->sin6_family == AF_INET6 && !IN6_IS_ADDR_LINKLOCAL(&address->sin6_addr));
}

static bool is_for_job(const struct ifaddrs *interface) {
    const char *wanted = fs_setting_text(FS_SETTING_TCP_INTERFACE);
    bool is_loopback = interface->ifa_flags & IFF_LOOPBACK;
    if (fs_job.hosts == 1) return is_loopback && interface->ifa_addr->sa_family == AF_INET;
    return *wanted ? fs_text_matches(interface->ifa_name, wanted) : !is_loopback;
}

static void describe(const struct ifaddrs *interface, port_facts *out) {
    bool is_ipv4 = interface->ifa_addr->sa_family == AF_INET;
    out->state = PORT_FOR_TCP;
    COPY_TEXT(out->name, interface->ifa_name);
    COPY_TEXT(out->link_layer, is_ipv4 ? "TCP over IPv4" : "TCP over IPv6");
    getnameinfo(interface->ifa_addr,
                is_ipv4 ? sizeof(struct sockaddr_in) : sizeof(struct sockaddr_in6), out->address,
                sizeof out->address, NULL, 0, NI_NUMERICHOST);
    out->megabits = attribute_of(interface->ifa_name, "speed");
    out->mtu = attribute_of(interface->ifa_name, "mtu");
}

void ports_list_interfaces(node_facts *node) {
    struct ifaddrs *all;
    if (getifaddrs(&all) != 0) return;
    for (struct ifaddrs *each = all; each && node->port_count < MOST_PORTS; each = each->ifa_next)
        if (has_routable_address(each) && is_for_job(each))
            describe(each, &node->ports[node->port_count++]);
    freeifaddrs(all);
}
