// A producer and a consumer in turn: rank 0 and the last rank hand data back and forth, and each
// must learn that it has come. The last word is the turn's number, which the consumer checks.
#include "../common/job.h"
#include "../common/measure.h"
#include "../common/window.h"
#include "tests.h"

#include <stdlib.h>

typedef struct rally rally;

typedef struct {
    void (*give)(const rally *r);
    void (*take)(const rally *r);
} method;

struct rally {
    const method *how;
    window window; // the data, and then the flag
    int partner, words;
    word *data, turn;
};

static MPI_Aint partners(const rally *r, int index) {
    return window_displacement(&r->window, r->partner, (size_t)index);
}

static void run_rounds(void *state, int thread, int count) {
    (void)thread;
    rally *r = state;
    size_t last = (size_t)r->words - 1;
    while (count--) {
        r->data[last] = ++r->turn;
        if (rank == 0) r->how->give(r);
        r->how->take(r);
        verify_word("the turn", last, r->window.words[last], r->turn);
        if (rank != 0) r->how->give(r);
    }
}

static bench_result run(const bench_trial *trial, const method *how) {
    size_t words = trial->bytes / sizeof(word);
    bool plays = rank == 0 || rank == ranks - 1;
    rally r = {how, window_create(trial->flavor, words + 1), ranks - 1 - rank, (int)words,
               allocate(words, sizeof(word))};
    for (size_t i = 0; i < words; i++) r.data[i] = sent_word(r.partner, i);

    MPI_Win_lock_all(0, r.window.win);
    bench_timing timing =
        measure(&(workload){plays ? run_rounds : NULL, &r, .operations = rank == 0 ? 2 : 0});
    MPI_Win_unlock_all(r.window.win);
    window_settle(&r.window);

    for (size_t i = 0; plays && i < words - 1; i++)
        verify_word("the data", i, r.window.words[i], sent_word(rank, i));
    free(r.data);
    return window_finish(&r.window, timing);
}

#ifdef MPIX_WIN_NOTIFY_COUNTERS
static void put_with_notice(const rally *r) {
    MPIX_Put_notify(r->data, r->words, WORD_TYPE, r->partner, partners(r, 0), r->words, WORD_TYPE,
                    0, r->window.win);
    MPI_Win_flush_local(r->partner, r->window.win);
}

static void await_notice(const rally *r) { MPIX_Win_notify_wait(0, 1, r->window.win); }

bench_result run_pingpong_notify(const bench_trial *trial) {
    return run(trial, &(method){put_with_notice, await_notice});
}
#endif

static void put_then_flag(const rally *r) {
    MPI_Win win = r->window.win;
    MPI_Put(r->data, r->words, WORD_TYPE, r->partner, partners(r, 0), r->words, WORD_TYPE, win);
    MPI_Win_flush(r->partner, win);
    MPI_Accumulate(&r->turn, 1, WORD_TYPE, r->partner, partners(r, r->words), 1, WORD_TYPE,
                   MPI_REPLACE, win);
    MPI_Win_flush(r->partner, win);
}

// Most MPIs need a call that makes progress, or the flag would never come.
static void await_flag(const rally *r) {
    const volatile word *flag = &r->window.words[r->words];
    for (int ignored; *flag != r->turn; MPI_Win_sync(r->window.win))
        MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &ignored, MPI_STATUS_IGNORE);
    MPI_Win_sync(r->window.win);
}

bench_result run_pingpong_flag(const bench_trial *trial) {
    return run(trial, &(method){put_then_flag, await_flag});
}

static void send_message(const rally *r) {
    MPI_Send(r->data, r->words, WORD_TYPE, r->partner, 0, MPI_COMM_WORLD);
}

static void receive_message(const rally *r) {
    MPI_Recv(r->window.words, r->words, WORD_TYPE, r->partner, 0, MPI_COMM_WORLD,
             MPI_STATUS_IGNORE);
}

bench_result run_pingpong_send(const bench_trial *trial) {
    return run(trial, &(method){send_message, receive_message});
}
