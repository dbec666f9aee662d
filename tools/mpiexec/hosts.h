// Lists of hosts.
#ifndef MPIEXEC_HOSTS_H
#define MPIEXEC_HOSTS_H

#include "core/base.h"

typedef struct {
    char *name;
    int slots; // the ranks that it takes in each round
} host;

typedef struct {
    host *entries; // in the order given; a name may repeat
    size_t count;
} host_list;

// Returns false if `name` cannot be a host's.
bool hosts_add(host_list *hosts, const char *name, int slots);
void hosts_clear(host_list *hosts);

// Each adds to the list, and exits on a mistake. An entry is NAME, NAME:SLOTS or NAME slots=SLOTS.
// A list has commas between its entries, and a file has one on each line.
void hosts_take_list(host_list *hosts, char *list);
void hosts_take_file(host_list *hosts, const char *path);

// Gives every host this many slots, however often it was listed.
void hosts_set_slots(host_list *hosts, int slots);
// Reorders the slots so that so many ranks go to the hosts in turn, one at a time.
void hosts_interleave(host_list *hosts, int ranks);

int64_t hosts_slots(const host_list *hosts);
bool hosts_are_all_here(const host_list *hosts);

#endif
