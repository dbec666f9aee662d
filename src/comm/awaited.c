#include "comm/awaited.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 4 };

void fs_awaited_add(fs_awaited_list *list, fs_awaited item) {
    if (list->count == list->capacity) {
        list->capacity = FS_MAX(2 * list->capacity, FIRST_CAPACITY);
        list->items = fs_reallocate(list->items, list->capacity, sizeof item);
    }
    item.request = list->request;
    item.context = fs_context_of_whole(item.context);
    item.comm = item.context ? fs_comm_with_context(item.context) : NULL;
    list->items[list->count++] = item;
}

void fs_awaited_add_message(fs_awaited_list *list, fs_awaited_kind kind, const fs_envelope *with) {
    fs_lane lane = with->context % FS_LANES;
    if (kind != FS_AWAIT_DATA && !fs_lane_is_programs(lane)) kind = FS_AWAIT_COLLECTIVE;
    fs_awaited_add(list, (fs_awaited){kind, with->peer, .tag = with->tag, .context = with->context,
                                      .is_nonblocking = kind == FS_AWAIT_COLLECTIVE &&
                                                        (lane == FS_LANE_NONBLOCKING ||
                                                         lane == FS_LANE_PERSISTENT)});
}

void fs_awaited_add_other(fs_awaited_list *list, const char *what) {
    fs_awaited_add(list, (fs_awaited){FS_AWAIT_OTHER, MPI_ANY_SOURCE, .what = what});
}

void fs_awaited_clear(fs_awaited_list *list) {
    free(list->items);
    *list = (fs_awaited_list){0};
}
