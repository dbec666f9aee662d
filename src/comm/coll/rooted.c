// Broadcast, gather and scatter.
#include "comm/coll/algorithms.h"

// This rank in the binomial tree under a root.
typedef struct {
    int place, reach;
    int covered; // the places in its subtree
} position;

static position position_under(const fs_team *team, int root) {
    int place = fs_team_after(team, team->rank, -root), reach = fs_tree_reach(place, team->size);
    return (position){place, reach, FS_MIN(reach, team->size - place)};
}

static int parent_of(const fs_team *team, position at) {
    return fs_team_after(team, team->rank, -at.reach);
}

static void bcast_down_tree(const fs_team *team, fs_buffer data, int root) {
    position at = position_under(team, root);
    if (at.place) {
        fs_team_receive(team, parent_of(team, at), data);
        fs_team_fence(team);
    }
    for (int child = at.reach / 2; child > 0; child /= 2)
        if (child < at.covered) fs_team_send(team, fs_team_after(team, team->rank, child), data);
    fs_team_fence(team);
}

// The root deals out pieces, which then go round the others: nobody sends the data more than twice.
// It is cut as bytes, since the ranks' types need agree only in signature.
static void bcast_in_pieces(const fs_team *team, fs_buffer data, int root) {
    size_t bytes = fs_buffer_bytes(&data);
    bool direct = fs_buffer_is_contiguous(&data);
    fs_buffer packed = direct ? fs_buffer_of_bytes(fs_buffer_start(&data), bytes)
                              : fs_team_scratch_bytes(team, bytes);
    fs_blocks pieces = fs_blocks_cut(packed, team->size);
    if (!direct && team->rank == root) fs_schedule_copy(team->schedule, packed, data);
    fs_team_scatter(team, &pieces, fs_block(&pieces, team->rank), root, false);

    // The ring is open at the root, which has every piece, and whose buffer may be read-only.
    int next = fs_team_after(team, team->rank, 1), previous = fs_team_after(team, team->rank, -1);
    for (int round = 0; round < team->size - 1; round++) {
        if (next != root)
            fs_team_send(team, next, fs_block(&pieces, fs_team_after(team, team->rank, -round)));
        if (team->rank != root)
            fs_team_receive(team, previous,
                            fs_block(&pieces, fs_team_after(team, previous, -round)));
        fs_team_fence(team);
    }
    if (!direct && team->rank != root) fs_schedule_copy(team->schedule, data, packed);
}

void fs_team_bcast(const fs_team *team, fs_buffer data, int root) {
    // Up to four ranks, the tree is no deeper than two copies either.
    if (team->size > 4 && fs_buffer_bytes(&data) / (size_t)team->size >= FS_LARGE_BLOCK)
        bcast_in_pieces(team, data, root);
    else
        bcast_down_tree(team, data, root);
}

// Small blocks of one size travel the tree packed, in order of place. Others go straight.
static bool suits_tree(const fs_team *team, size_t bytes, bool uniform) {
    return uniform && team->size > 3 && bytes < FS_LARGE_BLOCK;
}

static fs_buffer child_part(fs_buffer packed, size_t bytes, position at, int child) {
    return fs_buffer_part(packed, (size_t)child * bytes,
                          (size_t)FS_MIN(child, at.covered - child) * bytes);
}

static void gather_up_tree(const fs_team *team, fs_buffer mine, const fs_blocks *all, int root,
                           size_t bytes) {
    position at = position_under(team, root);
    fs_buffer packed = fs_team_scratch_bytes(team, (size_t)at.covered * bytes);
    for (int child = 1; child < at.covered; child *= 2)
        fs_team_receive(team, fs_team_after(team, team->rank, child),
                        child_part(packed, bytes, at, child));
    fs_team_fence(team);
    if (at.place) {
        fs_schedule_copy(team->schedule, fs_buffer_part(packed, 0, bytes), mine);
        fs_team_send(team, parent_of(team, at), packed);
        return;
    }
    for (int place = 1; place < team->size; place++)
        fs_schedule_copy(team->schedule, fs_block(all, fs_team_after(team, root, place)),
                         fs_buffer_part(packed, (size_t)place * bytes, bytes));
}

void fs_team_gather(const fs_team *team, fs_buffer mine, const fs_blocks *all, int root,
                    bool uniform) {
    bool is_root = team->rank == root;
    size_t bytes = is_root ? fs_block_bytes(all, root) : fs_buffer_bytes(&mine);
    if (suits_tree(team, bytes, uniform))
        gather_up_tree(team, mine, all, root, bytes);
    else if (!is_root)
        fs_team_send(team, root, mine);
    else
        for (int rank = 0; rank < team->size; rank++)
            if (rank != root) fs_team_receive(team, rank, fs_block(all, rank));
    if (is_root) fs_schedule_copy(team->schedule, fs_block(all, root), mine);
    fs_team_fence(team);
}

static void scatter_down_tree(const fs_team *team, const fs_blocks *all, fs_buffer mine, int root,
                              size_t bytes) {
    position at = position_under(team, root);
    fs_buffer packed = fs_team_scratch_bytes(team, (size_t)at.covered * bytes);
    if (at.place) {
        fs_team_receive(team, parent_of(team, at), packed);
        fs_team_fence(team);
        fs_schedule_copy(team->schedule, mine, fs_buffer_part(packed, 0, bytes));
    } else {
        for (int place = 1; place < team->size; place++)
            fs_schedule_copy(team->schedule, fs_buffer_part(packed, (size_t)place * bytes, bytes),
                             fs_block(all, fs_team_after(team, root, place)));
    }
    for (int child = at.reach / 2; child > 0; child /= 2)
        if (child < at.covered)
            fs_team_send(team, fs_team_after(team, team->rank, child),
                         child_part(packed, bytes, at, child));
}

void fs_team_scatter(const fs_team *team, const fs_blocks *all, fs_buffer mine, int root,
                     bool uniform) {
    bool is_root = team->rank == root;
    size_t bytes = is_root ? fs_block_bytes(all, root) : fs_buffer_bytes(&mine);
    if (suits_tree(team, bytes, uniform))
        scatter_down_tree(team, all, mine, root, bytes);
    else if (!is_root)
        fs_team_receive(team, root, mine);
    else
        for (int rank = 0; rank < team->size; rank++)
            if (rank != root) fs_team_send(team, rank, fs_block(all, rank));
    if (is_root) fs_schedule_copy(team->schedule, mine, fs_block(all, root));
    fs_team_fence(team);
}
