// Adds the ranks' counts up along a binomial tree.
#include "report/summary.h"

#include "boot/boot.h"
#include "comm/p2p/p2p.h"

#include <stdlib.h>

static int divide_up(int dividend, int divisor) { return (dividend - 1) / divisor + 1; }

static fs_axis axis_within(int most_rows) {
    bool by_node = fs_job.size > most_rows && fs_job.nodes > 1;
    int members = by_node ? fs_job.nodes : fs_job.size, width = divide_up(members, most_rows);
    return (fs_axis){by_node, members, width, divide_up(members, width)};
}

static size_t row_of(const fs_axis *axis, int rank) {
    return (size_t)((axis->by_node ? fs_job_node_of(rank) : rank) / axis->width);
}

static size_t cells_of(const fs_axis *axis) { return (size_t)axis->rows * (size_t)axis->rows; }

static void add_traffic(fs_traffic *sum, fs_traffic more) {
    sum->operations += more.operations;
    sum->bytes += more.bytes;
}

fs_summary *fs_summary_create(int most_rows, uint64_t elapsed_ns) {
    fs_axis axis = axis_within(most_rows);
    fs_summary *summary = FS_NEW(fs_summary);
    *summary = (fs_summary){axis,          fs_allocate_zeroed(cells_of(&axis), sizeof(fs_traffic)),
                            fs_osc_totals, {{0}},
                            elapsed_ns,    fs_registration_cache};
    fs_osc_copy_ledger(&summary->ledger);
    fs_traffic *row = summary->cells + row_of(&axis, fs_job.rank) * (size_t)axis.rows;
    for (int rank = 0; rank < fs_job.size; rank++)
        add_traffic(&row[row_of(&axis, rank)], fs_osc_traffic_to(rank));
    return summary;
}

void fs_summary_destroy(fs_summary *summary) {
    fs_ledger_clear(&summary->ledger);
    free(summary->cells);
    free(summary);
}

// A summary travels as this, then its cells, and then each of its records.
typedef struct {
    fs_counts totals;
    uint64_t windows, records;
    fs_cache_counts cache;
} head;

static int move(fs_p2p_mode mode, int peer, int tag, void *data, size_t bytes) {
    fs_p2p call = {fs_buffer_of_bytes(data, bytes),
                   {fs_comm_world()->context + FS_LANE_COLLECTIVE, peer, tag},
                   fs_job.rank,
                   mode};
    return mode == FS_RECEIVE ? fs_p2p_receive(&call, NULL) : fs_p2p_send(&call);
}

// The head is synchronous, so that a parent never holds more than one child's summary.
static int send_to(int parent, int tag, fs_summary *summary) {
    const fs_ledger *ledger = &summary->ledger;
    head first = {summary->totals, ledger->windows, ledger->count, summary->cache};
    FS_TRY(move(FS_SEND_SYNCHRONOUS, parent, tag, &first, sizeof first));
    FS_TRY(move(FS_SEND_STANDARD, parent, tag, summary->cells,
                cells_of(&summary->axis) * sizeof(fs_traffic)));
    for (size_t i = 0; i < ledger->count; i++)
        FS_TRY(move(FS_SEND_STANDARD, parent, tag, ledger->records[i], sizeof(fs_win_record)));
    return MPI_SUCCESS;
}

static int add_cells_from(int child, int tag, fs_summary *summary) {
    size_t count = cells_of(&summary->axis);
    fs_traffic *cells = fs_allocate_zeroed(count, sizeof *cells);
    int status = move(FS_RECEIVE, child, tag, cells, count * sizeof *cells);
    for (size_t i = 0; i < count; i++) add_traffic(&summary->cells[i], cells[i]);
    free(cells);
    return status;
}

static int add_from(int child, int tag, fs_summary *summary) {
    head first = {0};
    FS_TRY(move(FS_RECEIVE, child, tag, &first, sizeof first));
    fs_counts_add(&summary->totals, &first.totals);
    summary->ledger.windows += first.windows;
    summary->cache.hits += first.cache.hits;
    summary->cache.misses += first.cache.misses;
    int status = add_cells_from(child, tag, summary);
    for (uint64_t i = 0; i < first.records && status == MPI_SUCCESS; i++) {
        fs_win_record *record = FS_NEW(fs_win_record);
        status = move(FS_RECEIVE, child, tag, record, sizeof *record);
        fs_ledger_enter(&summary->ledger, record);
    }
    return status;
}

int fs_summary_gather(fs_summary *summary) {
    int tag = fs_comm_next_tag(fs_comm_world());
    for (int distance = 1; distance < fs_job.size; distance *= 2) {
        if (fs_job.rank & distance) return send_to(fs_job.rank - distance, tag, summary);
        if (fs_job.rank + distance < fs_job.size)
            FS_TRY(add_from(fs_job.rank + distance, tag, summary));
    }
    fs_ledger_group_by_line(&summary->ledger);
    return MPI_SUCCESS;
}
