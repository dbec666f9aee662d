// Delivers edges to ranks that do not know who has any for them. An edge travels one bit of its
// distance in each round, so a rank meets only 2 log n others and holds no table of all ranks.
#include "topo/component.h"

#include "comm/coll/algorithms.h"

#include <stdlib.h>

static int shift(fs_comm *comm, int distance, fs_buffer output, fs_buffer input) {
    fs_team team = fs_team_of(fs_schedule_next(comm), comm->group);
    fs_team_exchange(&team, fs_team_after(&team, team.rank, distance), output,
                     fs_team_after(&team, team.rank, -distance), input);
    return fs_schedule_run(team.schedule);
}

// Sends `leaving` ahead, and appends what comes from behind.
static int pass_on(fs_comm *comm, int distance, const fs_edges *leaving, fs_edges *edges) {
    size_t arriving = 0;
    FS_TRY(shift(comm, distance, fs_buffer_of_bytes(&leaving->count, sizeof leaving->count),
                 fs_buffer_of_bytes(&arriving, sizeof arriving)));
    edges->items = fs_reallocate(edges->items, edges->count + arriving, sizeof(fs_edge));
    fs_buffer room = fs_buffer_of_bytes(edges->items + edges->count, arriving * sizeof(fs_edge));
    edges->count += arriving;
    return shift(comm, distance,
                 fs_buffer_of_bytes(leaving->items, leaving->count * sizeof(fs_edge)), room);
}

int fs_edges_deliver(fs_comm *comm, fs_edges *edges, int (*addressee)(const fs_edge *edge)) {
    for (int distance = 1; distance < comm->size; distance *= 2) {
        size_t held = edges->count;
        fs_edges leaving = {fs_allocate_zeroed(held, sizeof(fs_edge))};
        edges->count = 0;
        for (size_t i = 0; i < held; i++) {
            int remaining = (addressee(&edges->items[i]) - comm->rank + comm->size) % comm->size;
            fs_edges *list = remaining & distance ? &leaving : edges;
            list->items[list->count++] = edges->items[i];
        }
        int status = pass_on(comm, distance, &leaving, edges);
        free(leaving.items);
        FS_TRY(status);
    }
    return MPI_SUCCESS;
}
