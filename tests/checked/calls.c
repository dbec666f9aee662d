// Mistakes that the checker finds in a program's calls alone. It takes 3 ranks.
// clang-format off
#include "scenes.h"

#include <mpi-ext.h>

static MPI_Group group_of(int member) {
    MPI_Group world, group;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, 1, &member, &group);
    MPI_Group_free(&world);
    return group;
}

static int atomic(int target, int word, MPI_Op op, int operand) {
    int old;
    MPI_Fetch_and_op(&operand, &old, MPI_INT, target, word, op, win);
    MPI_Win_flush(target, win);
    return old;
}

// ---- Completion

static void fence(void) {
    MPI_Win_fence(0, win);
    if (rank == 0) PUT(2, 0); // @fence
    if (mended) MPI_Win_fence(0, win);
    if (rank == 1) GET(2, 0); // @fence
    MPI_Win_fence(0, win);
}

static void local_flush(void) {
    if (rank != 0) return;
    PUT(1, 0); // @local_flush
    mended ? MPI_Win_flush(1, win) : MPI_Win_flush_local(1, win);
    GET(1, 0); // @local_flush
}

static void flush_of_another(void) {
    if (rank == 0) {
        PUT(2, 0); // @flush_of_another
        MPI_Win_flush(mended ? 2 : 1, win);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 1) GET(2, 0); // @flush_of_another
}

static void request_of_another(void) {
    static int results[2];
    MPI_Request requests[2];
    if (rank != 0) return;
    MPI_Rget(&results[0], 1, MPI_INT, 1, 0, 1, MPI_INT, win, &requests[0]); // @request
    MPI_Rget(&results[1], 1, MPI_INT, 1, 1, 1, MPI_INT, win, &requests[1]);
    MPI_Wait(&requests[mended ? 0 : 1], MPI_STATUS_IGNORE);
    MPI_Put(&results[0], 1, MPI_INT, 2, 0, 1, MPI_INT, win); // @request
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

static void changed_origin(void) {
    static int value;
    if (rank != 0) return;
    MPI_Put(&value, 1, MPI_INT, 1, 0, 1, MPI_INT, win); // @changed_origin
    if (mended) MPI_Win_flush_local(1, win);
    ((void *(*volatile)(void *, int, size_t))memset)(&value, 1, sizeof value);
    MPI_Win_flush(1, win); // @changed_origin
}

static void sent_result(void) {
    int sum;
    if (rank == 0) GET(1, 0); // @sent_result
    if (mended) MPI_Win_flush_local_all(win);
    MPI_Allreduce(&got, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); // @sent_result
}

// ---- Order between ranks

static void locks(void) {
    if (rank == 2) return;
    MPI_Win_lock(mended && rank == 0 ? MPI_LOCK_EXCLUSIVE : MPI_LOCK_SHARED, 2, 0, win);
    if (rank == 0) PUT(2, 0); // @locks
    if (rank == 1) GET(2, 0); // @locks
    MPI_Win_unlock(2, win);
}

static void completed_but_not_waited(void) {
    MPI_Group target = group_of(2), origin = group_of(0);
    if (rank == 0) {
        MPI_Win_start(target, 0, win);
        PUT(2, 0); // @complete
        MPI_Win_complete(win);
    } else if (rank == 2) {
        MPI_Win_post(origin, 0, win);
        MPI_Win_wait(win);
    }
    if (rank == (mended ? 2 : 0)) SEND(1);
    if (rank == 1) {
        RECEIVE(MPI_ANY_SOURCE);
        MPI_Win_lock(MPI_LOCK_SHARED, 2, 0, win);
        GET(2, 0); // @complete
        MPI_Win_unlock(2, win);
    }
    MPI_Group_free(&target);
    MPI_Group_free(&origin);
}

static void earlier_message(void) {
    if (rank == 0) {
        SEND(1);
        PUT(2, 0); // @earlier_message
        MPI_Win_flush(2, win);
        SEND(1);
    } else if (rank == 1) {
        for (int i = 0; i < 1 + mended; i++) RECEIVE(0);
        GET(2, 0); // @earlier_message
        if (!mended) RECEIVE(0);
    }
}

static void synchronous_send(void) {
    if (rank == 0) {
        PUT(2, 0); // @synchronous_send
        MPI_Win_flush(2, win);
        RECEIVE(1);
    } else if (rank == 1) {
        (mended ? MPI_Ssend : MPI_Send)(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD);
        GET(2, 0); // @synchronous_send
    }
}

static void broadcast(void) {
    int value = 0;
    if (rank == 0) PUT(2, 0); // @broadcast
    MPI_Win_flush_all(win);
    MPI_Bcast(&value, 1, MPI_INT, mended ? 0 : 2, MPI_COMM_WORLD);
    if (rank == 1) GET(2, 0); // @broadcast
}

static void scan(void) {
    int sum;
    if (rank == (mended ? 0 : 2)) PUT(2, 0); // @scan
    MPI_Win_flush_all(win);
    MPI_Scan(&one, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 1) GET(2, 0); // @scan
}

static void empty_block(void) {
    int counts[] = {mended, 1, 1}, places[] = {0, 1, 2}, all[3];
    if (rank == 0) PUT(2, 0); // @empty_block
    MPI_Win_flush_all(win);
    MPI_Gatherv(&one, counts[rank], MPI_INT, all, counts, places, MPI_INT, 1, MPI_COMM_WORLD);
    if (rank == 1) GET(2, 0); // @empty_block
}

static void persistent_barrier(void) {
    MPI_Request barrier;
    MPI_Barrier_init(MPI_COMM_WORLD, MPI_INFO_NULL, &barrier);
    for (int round = 0; round < 1 + mended; round++) {
        MPI_Start(&barrier);
        if (rank == 0 && round == 0) PUT(2, 0); // @persistent
        MPI_Win_flush_all(win);
        MPI_Wait(&barrier, MPI_STATUS_IGNORE);
    }
    if (rank == 1) GET(2, 0); // @persistent
    MPI_Request_free(&barrier);
}

static void flag(void) {
    if (rank == 0) {
        PUT(2, 0); // @flag
        if (mended) MPI_Win_flush(2, win);
        atomic(2, 1, MPI_REPLACE, 1);
    } else if (rank == 1) {
        while (!atomic(2, 1, MPI_NO_OP, 0)) continue;
        GET(2, 0); // @flag
    }
}

static void burst(void) {
    enum { SUMS = 200 };
    if (rank == 0) {
        PUT(2, 0); // @burst
        if (mended) MPI_Win_flush(2, win);
        for (int i = 0; i < SUMS; i++) MPI_Accumulate(&one, 1, MPI_INT, 2, 1 + i, 1, MPI_INT, MPI_SUM, win);
        MPI_Win_flush(2, win);
    } else if (rank == 1) {
        while (!atomic(2, SUMS, MPI_NO_OP, 0)) continue;
        PUT(2, SUMS);
        GET(2, 0); // @burst
    }
}

static void ticket_lock(void) {
    enum { NEXT = 1, SERVING = 2 };
    for (int round = 0; round < 5; round++) {
        for (int ticket = atomic(2, NEXT, MPI_SUM, 1); atomic(2, SERVING, MPI_NO_OP, 0) != ticket;) continue;
        PUT(1, 0); // @ticket_lock @ticket_lock
        if (mended) MPI_Win_flush(1, win);
        atomic(2, SERVING, MPI_SUM, 1);
    }
}

static void notice(void) {
    if (rank == 0) {
        PUT(1, 0); // @notice
        if (mended) MPIX_Win_order(1, win);
        MPIX_Put_notify(&one, 1, MPI_INT, 1, 1, 1, MPI_INT, 0, win);
    } else if (rank == 1) {
        static int both[2];
        MPIX_Win_notify_wait(0, 1, win);
        MPI_Get(both, 2, MPI_INT, 1, 0, 2, MPI_INT, win); // @notice
    }
}

// ---- Which bytes

static void interleaved(void) {
    static int column[WORDS / 4];
    MPI_Datatype type;
    MPI_Type_vector(WORDS / 4, 1, rank == 0 || mended ? 2 : 3, MPI_INT, &type);
    MPI_Type_commit(&type);
    if (rank == 0) MPI_Put(column, WORDS / 4, MPI_INT, 2, 0, 1, type, win); // @interleaved
    if (rank == 1) MPI_Put(column, WORDS / 4, MPI_INT, 2, 1, 1, type, win); // @interleaved
    MPI_Type_free(&type);
}

static void overlapping_windows(void) {
    MPI_Win dynamic;
    MPI_Aint address;
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &dynamic);
    MPI_Win_attach(dynamic, mine, 64);
    MPI_Get_address(mine, &address);
    MPI_Bcast(&address, 1, MPI_AINT, 2, MPI_COMM_WORLD);
    MPI_Win_lock_all(0, dynamic);
    if (rank == 0) PUT(2, 0); // @overlapping
    if (rank == 1) MPI_Put(&one, 1, MPI_BYTE, 2, address + 3 + mended, 1, MPI_BYTE, dynamic); // @overlapping
    MPI_Win_unlock_all(dynamic);
    MPI_Win_free(&dynamic);
}

static void elements(void) {
    if (rank == 0) MPI_Accumulate(&one, 1, MPI_INT, 2, 0, 1, MPI_INT, MPI_SUM, win); // @elements
    MPI_Datatype type = mended ? MPI_INT32_T : MPI_FLOAT;
    if (rank == 1) MPI_Accumulate(&one, 1, type, 2, 0, 1, type, MPI_SUM, win); // @elements
}

// ---- Assertions

static void unchecked_post(void) {
    MPI_Group peer = group_of(1 - rank % 2);
    if (rank == 1) MPI_Win_post(peer, MPI_MODE_NOCHECK, win); // @unchecked_post
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) MPI_Win_start(peer, mended ? MPI_MODE_NOCHECK : 0, win); // @unchecked_post
    if (rank == 0) MPI_Win_complete(win);
    if (rank == 1) MPI_Win_wait(win);
    MPI_Group_free(&peer);
}

static void early_start(void) {
    MPI_Group peer = group_of(1 - rank % 2);
    if (rank == 1) MPI_Win_post(peer, MPI_MODE_NOCHECK, win); // @early_start
    if (mended) MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) MPI_Win_start(peer, MPI_MODE_NOCHECK, win); // @early_start
    if (rank == 0) MPI_Win_complete(win);
    if (rank == 1) MPI_Win_wait(win);
    MPI_Group_free(&peer);
}

static void unchecked_lock(void) {
    if (rank == 0) MPI_Win_lock(MPI_LOCK_SHARED, 2, MPI_MODE_NOCHECK, win); // @unchecked_lock
    if (rank == 1) MPI_Win_lock(mended ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE, 2, 0, win); // @unchecked_lock
    if (rank < 2) MPI_Win_unlock(2, win);
}

static void no_put(void) {
    MPI_Win_fence(MPI_MODE_NOPUT, win); // @no_put
    if (rank == 0) mended ? GET(1, 0) : PUT(1, 0); // @no_put
    MPI_Win_fence(0, win);
    if (rank == 0) PUT(1, 0);
    MPI_Win_fence(MPI_MODE_NOPUT, win);
}

static void no_precede(void) {
    MPI_Win_fence(MPI_MODE_NOPRECEDE, win);
    if (rank == 0) PUT(1, 0); // @no_precede
    MPI_Win_fence(mended ? 0 : MPI_MODE_NOPRECEDE, win); // @no_precede
}

// ---- What the library forgives

static void ops(void) {
    if (rank == 0) MPI_Accumulate(&one, 1, MPI_INT, 2, 0, 1, MPI_INT, MPI_SUM, win); // @ops?
    if (rank == 1) MPI_Accumulate(&one, 1, MPI_INT, 2, 0, 1, MPI_INT, mended ? MPI_SUM : MPI_MAX, win); // @ops?
}

static void two_communicators(void) {
    MPI_Comm other;
    int value = 0;
    MPI_Comm_dup(MPI_COMM_WORLD, &other);
    bool swaps = rank == 0 && !mended;
    if (!swaps) MPI_Bcast(&value, 1, MPI_INT, 0, MPI_COMM_WORLD);
    MPI_Bcast(&value, 1, MPI_INT, 0, other); // @two_communicators?
    if (swaps) MPI_Bcast(&value, 1, MPI_INT, 0, MPI_COMM_WORLD); // @two_communicators?
    MPI_Comm_free(&other);
}

// It ends the job, and so is not among the scenes.
static void abort_after_race(void) {
    if (rank == 0) PUT(1, 0);
    if (rank == 0) GET(1, 0);
    if (rank == 0) MPI_Abort(MPI_COMM_WORLD, 3);
}

int main(int count, char **arguments) {
    static const scene scenes[] = {
        {fence}, {local_flush, true}, {flush_of_another, true}, {request_of_another, true},
        {changed_origin, true}, {sent_result, true}, {locks}, {completed_but_not_waited},
        {earlier_message, true}, {synchronous_send, true}, {broadcast, true}, {scan, true},
        {empty_block, true}, {persistent_barrier, true}, {flag, true}, {burst, true}, {ticket_lock, true},
        {notice, true}, {interleaved, true}, {overlapping_windows, true}, {elements, true},
        {unchecked_post}, {early_start}, {unchecked_lock}, {no_put}, {no_precede}, {ops, true},
        {two_communicators}};
    test_start();
    CHECK_EQUAL(ranks, 3);
    if (getenv("TEST_ABORT")) return play(&(scene){abort_after_race, true}, 1, NULL);
    return play(scenes, LENGTH(scenes), count > 1 ? arguments[1] : NULL);
}
