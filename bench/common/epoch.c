#include "epoch.h"

static MPI_Group group_of(peers members) {
    if (members.count == 0) return MPI_GROUP_NULL;
    MPI_Group world, group;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    int range[][3] = {{members.first, members.first + members.count - 1, 1}};
    if (members.list)
        MPI_Group_incl(world, members.count, members.list, &group);
    else
        MPI_Group_range_incl(world, 1, range, &group);
    MPI_Group_free(&world);
    return group;
}

epochs epochs_start(const window *w, sync_mode mode, peers targets, peers origins) {
    if (mode == FLUSH) MPI_Win_lock_all(0, w->win);
    if (mode == FENCE) MPI_Win_fence(MPI_MODE_NOPRECEDE, w->win);
    return (epochs){.win = w->win,
                    .mode = mode,
                    .lock_type = MPI_LOCK_EXCLUSIVE,
                    .target_count = targets.count,
                    .origin_count = origins.count,
                    .target = targets.list ? targets.list[0] : targets.first,
                    .targets = group_of(targets),
                    .origins = group_of(origins)};
}

void epochs_finish(epochs *e) {
    if (e->mode == FLUSH) MPI_Win_unlock_all(e->win);
    if (e->mode == FENCE) MPI_Win_fence(MPI_MODE_NOSUCCEED, e->win);
    if (e->target_count) MPI_Group_free(&e->targets);
    if (e->origin_count) MPI_Group_free(&e->origins);
}

bool epochs_involve_us(const epochs *e) {
    return e->target_count || e->mode == FENCE || (e->mode == PSCW && e->origin_count);
}
