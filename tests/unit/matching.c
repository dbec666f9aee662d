// The matching tables against a search of two lists, in random orders of posting and arrival.
#include "comm/comm.h"
#include "comm/p2p/match.h"

#include "unit.h"

enum { MOST = 2000 };

static uint64_t seed;
static fs_posting *postings[MOST];
static fs_message *messages[MOST];
static int posted, kept;

static int below(int limit) { return (int)(test_random(&seed) % (uint64_t)limit); }

static fs_envelope random_envelope(void) {
    return (fs_envelope){(uint64_t)below(3) * FS_LANES, below(6), below(12)};
}

static bool accepts(const fs_envelope *wanted, const fs_envelope *sent) {
    return wanted->context == sent->context &&
           (wanted->peer == MPI_ANY_SOURCE || wanted->peer == sent->peer) &&
           (wanted->tag == MPI_ANY_TAG || wanted->tag == sent->tag);
}

static void drop_posting(int index) {
    fs_posting *dropped = postings[index];
    memmove(&postings[index], &postings[index + 1], (size_t)(--posted - index) * sizeof(void *));
    free(dropped);
}

static fs_message *keep(fs_envelope sent) {
    fs_message *message = FS_NEW(fs_message);
    message->entries[0].key = sent;
    fs_match_keep(message);
    return message;
}

static void arrive(void) {
    fs_envelope sent = random_envelope();
    int first = 0;
    while (first < posted && !accepts(&postings[first]->entry.key, &sent)) first++;
    assert_ptr_equal(fs_match_claim(&sent), first < posted ? postings[first] : NULL);
    if (first < posted)
        drop_posting(first);
    else if (kept < MOST)
        messages[kept++] = keep(sent);
}

static void post(bool wildcards) {
    fs_envelope wanted = random_envelope();
    if (wildcards && below(4) == 0) wanted.peer = MPI_ANY_SOURCE;
    if (wildcards && below(4) == 0) wanted.tag = MPI_ANY_TAG;
    int first = 0;
    while (first < kept && !accepts(&wanted, &messages[first]->entries[0].key)) first++;
    assert_ptr_equal(fs_match_find(&wanted), first < kept ? messages[first] : NULL);
    if (first < kept) {
        fs_match_take(messages[first]);
        free(messages[first]);
        for (kept--; first < kept; first++) messages[first] = messages[first + 1];
    } else if (posted < MOST) {
        postings[posted] = FS_NEW(fs_posting);
        postings[posted]->entry.key = wanted;
        fs_match_post(postings[posted++]);
    }
}

static void withdraw(int index) {
    fs_match_withdraw(postings[index]);
    drop_posting(index);
}

static void tables_agree_with_lists(FS_UNUSED void **state) {
    seed = (uint64_t)test_setting("SEED", 1);
    for (long round = 0, rounds = test_setting("ROUNDS", 40000); round < rounds; round++) {
        // The sides take turns to run ahead, and wildcards appear only once messages are waiting.
        if (below(10) < (round / 1000 % 2 ? 2 : 8))
            arrive();
        else if (posted && below(10) == 0)
            withdraw(below(posted));
        else
            post(round > 900);
    }
    while (posted) withdraw(0);
    fs_match_finalize();
}

// A search would take billions of steps over these.
static void many_messages_match_newest_first(FS_UNUSED void **state) {
    enum { MANY = 100000 };
    for (int tag = 0; tag < MANY; tag++) keep((fs_envelope){0, tag % 7, tag});
    for (int tag = MANY - 1; tag >= 0; tag--) {
        fs_message *found = fs_match_find(&(fs_envelope){0, MPI_ANY_SOURCE, tag});
        assert_int_equal(found->entries[0].key.tag, tag);
        fs_match_take(found);
        free(found);
    }
    fs_match_finalize();
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(tables_agree_with_lists),
                                       cmocka_unit_test(many_messages_match_newest_first)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
