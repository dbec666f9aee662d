// Notified access, order, and single-element atomics with requests.
// ranks: 3
// routes: all roce-ucx
#include "windows.h"

#include <mpi-ext.h>
#include <unistd.h>

enum { WORDS = 40 * 1024, FLAG = WORDS * 8, BYTES = FLAG + 64 };
enum { DATA, READ, LAST_COUNTER = MPIX_WIN_NOTIFY_COUNTERS - 1 };

// A word, a batch or a step, a stream or a direct copy, and one that is shared or registered.
static const int lengths[] = {1, 300, 3000, WORDS};
static int64_t sent[WORDS], fetched[WORDS];

static void fill(int64_t *words, int count, int64_t seed) {
    for (int i = 0; i < count; i++) words[i] = seed + i;
}

// The last word first, since it would be the last to come.
static void check_words(const volatile int64_t *words, int count, int64_t seed, int64_t slope) {
    for (int i = count - 1; i >= 0; i--) CHECK_EQUAL(words[i], seed + slope * i);
}

// Nobody flushes before its target has looked. The target spoils what was read as soon as it may.
static void a_notice_follows_its_operation(const window *w, int count) {
    int64_t *mine = (int64_t *)w->base;
    MPI_Aint theirs = at(w, right, 0);
    fill(sent, count, count + rank);
    MPIX_Put_notify(sent, count, MPI_INT64_T, right, theirs, count, MPI_INT64_T, DATA, w->win);
    MPIX_Win_notify_wait(DATA, 1, w->win);
    check_words(mine, count, count + left, 1);
    settle(w->win);

    int added = w->kind == WORD_MODE && count > 300 ? 300 : count; // each is a hardware atomic
    MPIX_Accumulate_notify(sent, added, MPI_INT64_T, right, theirs, added, MPI_INT64_T, MPI_SUM,
                           LAST_COUNTER, w->win);
    for (int arrived = false; !arrived;) MPIX_Win_notify_test(LAST_COUNTER, 1, w->win, &arrived);
    check_words(mine, added, 2 * (count + left), 2);
    fill(mine, count, -rank);
    settle(w->win);

    MPIX_Get_notify(fetched, count, MPI_INT64_T, right, theirs, count, MPI_INT64_T, READ, w->win);
    MPIX_Win_notify_wait(READ, 1, w->win);
    memset(mine, 0, (size_t)count * sizeof *mine);
    settle(w->win);
    check_words(fetched, count, -right, 1);
}

static void notices_are_counted(const window *w) {
    int arrived;
    for (int i = 0; i < 2; i++)
        MPIX_Put_notify(NULL, 0, MPI_BYTE, 0, at(w, 0, 0), 0, MPI_BYTE, DATA, w->win);
    MPIX_Put_notify(sent, 1, MPI_BYTE, MPI_PROC_NULL, 0, 1, MPI_BYTE, DATA, w->win);
    settle(w->win);
    int due = rank == 0 ? 2 * ranks : 0;
    MPIX_Win_notify_test(DATA, due + 1, w->win, &arrived);
    CHECK(!arrived);
    MPIX_Win_notify_test(DATA, due, w->win, &arrived);
    CHECK(arrived);
    for (int counter = 0; counter <= LAST_COUNTER; counter++) {
        MPIX_Win_notify_test(counter, 1, w->win, &arrived);
        CHECK(!arrived);
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

// The unified model allows this race with a put, which the agent may be applying.
__attribute__((no_sanitize("thread"))) static void poll_by_loads(const volatile int64_t *flag) {
    while (!*flag) usleep(100);
}

// Rank 0 makes no call after its notice until rank 2 has answered, and so shows that it arrived.
static void a_notice_needs_no_further_call(const window *w) {
    volatile int64_t *answer = (int64_t *)(w->base + FLAG);
    int64_t yes = 1;
    *answer = 0;
    settle(w->win);
    if (rank == 0) {
        MPIX_Put_notify(sent, WORDS, MPI_INT64_T, 2, at(w, 2, 0), WORDS, MPI_INT64_T, DATA, w->win);
        poll_by_loads(answer);
    } else if (rank == 2) {
        MPIX_Win_notify_wait(DATA, 1, w->win);
        MPI_Put(&yes, 1, MPI_INT64_T, 0, at(w, 0, FLAG), 1, MPI_INT64_T, w->win);
    }
    settle(w->win);
}

typedef enum { PUT, ACCUMULATE, STRIDED_PUT, WRITES } write_kind;

static void write_words(const window *w, write_kind kind, const int64_t *words, int count) {
    MPI_Aint theirs = at(w, right, 0);
    if (kind == PUT) MPI_Put(words, count, MPI_INT64_T, right, theirs, count, MPI_INT64_T, w->win);
    if (kind == ACCUMULATE)
        MPI_Accumulate(words, count, MPI_INT64_T, right, theirs, count, MPI_INT64_T, MPI_REPLACE,
                       w->win);
    if (kind != STRIDED_PUT) return;
    MPI_Datatype backwards, from_the_end;
    MPI_Type_vector(count, 1, -1, MPI_INT64_T, &backwards);
    MPI_Type_create_hindexed_block(1, 1, &(MPI_Aint){8 * (count - 1)}, backwards, &from_the_end);
    MPI_Type_commit(&from_the_end);
    MPI_Put(words, 1, from_the_end, right, theirs, 1, from_the_end, w->win);
    MPI_Type_free(&from_the_end);
    MPI_Type_free(&backwards);
}

// Two writes and a read of the same words, and a write that the read must not see.
static void order_holds_between_any_two(const window *w, int count) {
    static int64_t stale[WORDS];
    for (int pair = 0; pair < WRITES * WRITES; pair++) {
        write_kind first = pair / WRITES, second = pair % WRITES;
        if (w->kind == WORD_MODE && count > 1 && (first == ACCUMULATE || second == ACCUMULATE))
            continue;
        fill(sent, count, pair + 1);
        write_words(w, first, stale, count);
        MPIX_Win_order(right, w->win);
        write_words(w, second, sent, count);
        MPIX_Win_order(right, w->win);
        MPI_Get(fetched, count, MPI_INT64_T, right, at(w, right, 0), count, MPI_INT64_T, w->win);
        MPIX_Win_order(right, w->win);
        write_words(w, first, stale, count);
        MPI_Win_flush(right, w->win);
        check_words(fetched, count, pair + 1, 1);
    }
    settle(w->win);
}

static void a_flag_follows_ordered_data(const window *w, int count) {
    int64_t turn = count + 7;
    fill(sent, count, turn);
    write_words(w, PUT, sent, count);
    MPIX_Win_order(right, w->win);
    MPI_Accumulate(&turn, 1, MPI_INT64_T, right, at(w, right, FLAG), 1, MPI_INT64_T, MPI_REPLACE,
                   w->win);
    MPI_Win_flush_local(right, w->win);
    while (fetch_and_flush(w, rank, FLAG, MPI_NO_OP, 0) != turn) MPI_Win_sync(w->win);
    check_words((int64_t *)w->base, count, turn, 1);
    settle(w->win);
}

static void atomics_give_requests(const window *w) {
    int64_t one = 1, ticket = -1, old = -1, next, tickets;
    MPI_Request request;
    MPI_Aint word = at(w, 0, FLAG + 8);
    MPIX_Rfetch_and_op(&one, &ticket, MPI_INT64_T, 0, word, MPI_SUM, w->win, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Allreduce(&(int64_t){1 << ticket}, &tickets, 1, MPI_INT64_T, MPI_BOR, MPI_COMM_WORLD);
    CHECK_EQUAL(tickets, (1 << ranks) - 1);
    for (int64_t expected = ranks + ticket; old != expected;) {
        next = expected + 1;
        MPIX_Rcompare_and_swap(&next, &expected, &old, MPI_INT64_T, 0, word, w->win, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    settle(w->win);
    CHECK_EQUAL(fetch_and_flush(w, 0, FLAG + 8, MPI_NO_OP, 0), 2 * ranks);
}

static void misuse_raises_no_counter(const window *w) {
    int arrived;
    MPI_Request request;
    MPI_Aint theirs = at(w, right, 0);
    MPI_Win_set_errhandler(w->win, MPI_ERRORS_RETURN);
    CHECK_ERROR(MPIX_Put_notify(sent, 1, MPI_INT, right, theirs, 1, MPI_INT, DATA, w->win),
                MPI_ERR_RMA_SYNC);
    CHECK_ERROR(MPIX_Win_order(right, w->win), MPI_ERR_RMA_SYNC);
    CHECK_ERROR(
        MPIX_Rfetch_and_op(sent, fetched, MPI_INT, right, theirs, MPI_SUM, w->win, &request),
        MPI_ERR_RMA_SYNC);
    MPI_Win_lock_all(0, w->win);
    CHECK_ERROR(MPIX_Win_order(ranks, w->win), MPI_ERR_RANK);
    CHECK_ERROR(MPIX_Put_notify(sent, 1, MPI_INT, right, theirs + BYTES, 1, MPI_INT, DATA, w->win),
                MPI_ERR_RMA_RANGE);
    for (int counter = -1; counter <= LAST_COUNTER + 1; counter += LAST_COUNTER + 2) {
        CHECK_ERROR(MPIX_Put_notify(sent, 1, MPI_INT, right, theirs, 1, MPI_INT, counter, w->win),
                    MPI_ERR_ARG);
        CHECK_ERROR(MPIX_Win_notify_wait(counter, 0, w->win), MPI_ERR_ARG);
    }
    CHECK_ERROR(MPIX_Win_notify_test(DATA, -1, w->win, &arrived), MPI_ERR_COUNT);
    settle(w->win);
    MPIX_Win_notify_test(DATA, 1, w->win, &arrived);
    CHECK(!arrived);
    MPI_Win_unlock_all(w->win);
    MPI_Win_set_errhandler(w->win, MPI_ERRORS_ARE_FATAL);
    MPI_Barrier(MPI_COMM_WORLD);
}

static void count_destruction(void *count) { ++*(int *)count; }

static void a_key_ends_with_its_last_attribute(void) {
    int key, destructions = 0;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, &key, &destructions);
    MPIX_Keyval_set_destructor(key, count_destruction);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    MPI_Comm_free_keyval(&(int){key});
    CHECK_EQUAL(destructions, 0);
    MPI_Comm_delete_attr(MPI_COMM_SELF, key);
    CHECK_EQUAL(destructions, 1);
}

int main(void) {
    test_start();
    a_key_ends_with_its_last_attribute();
    const flavor kinds[] = {ALLOCATED, ON_MALLOC, DYNAMIC, WORD_MODE};
    for (size_t i = 0; i < LENGTH(kinds); i++) {
        window w = window_open(kinds[i], BYTES);
        misuse_raises_no_counter(&w);
        MPI_Win_lock_all(0, w.win);
        for (size_t j = 0; j < LENGTH(lengths); j++) a_notice_follows_its_operation(&w, lengths[j]);
        notices_are_counted(&w);
        a_notice_needs_no_further_call(&w);
        for (size_t j = 0; j < LENGTH(lengths); j++) a_flag_follows_ordered_data(&w, lengths[j]);
        for (size_t j = 0; j < LENGTH(lengths) - 1; j++)
            order_holds_between_any_two(&w, lengths[j]);
        atomics_give_requests(&w);
        MPI_Win_unlock_all(w.win);
        window_close(&w);
    }
    return test_finish();
}
