#include "plan.h"

#include "../common/data.h"
#include "../common/job.h"
#include "options.h"

static bool has(set members, int value) { return value >= 0 && (members & ONLY(value)); }

bool plan_needs_threads(void) {
    for (int i = 0; i < test_count; i++)
        if (has(options.tests, i) && tests[i].has_threads) return true;
    return false;
}

// A test that has no use for an axis runs once on it, with the value -1.
static bool is_planned(int value, set usable, set chosen) {
    return usable ? has(usable & chosen, value) : value < 0;
}

static set chosen_operations(const test *t) {
    return options.operations ? options.operations : t->usual_operations;
}

static const char *obstacle_to(const test *t) {
    if (t->obstacle) return t->obstacle;
    if (t->operations && !(t->operations & chosen_operations(t)))
        return "it has none of the chosen operations";
    if (t->sync_modes && !(t->sync_modes & options.sync_modes))
        return "it has none of the chosen sync modes";
    if (t->has_threads && !job_allows_threads()) return "this MPI has no MPI_THREAD_MULTIPLE";
    return NULL;
}

static set possible_flavors(void) {
    if (!has(options.flavors, SHARED) || job_is_on_one_node()) return options.flavors;
    job_note("skipping shared windows: the ranks are on several nodes");
    return options.flavors & ~ONLY(SHARED);
}

static void add_sizes(plan *p, bench_trial t) {
    bool is_one_word =
        t.test->has_no_sizes || t.operation == FETCH_AND_OP || t.operation == COMPARE_AND_SWAP;
    for (int i = 0; i < (is_one_word ? 1 : options.size_count); i++) {
        t.bytes = is_one_word ? sizeof(word) : options.sizes[i];
        p->trials[p->count++] = t;
    }
}

static void add_test(plan *p, const test *t, set chosen_flavors) {
    for (rma_operation o = NO_OPERATION; o < OPERATIONS; o++) {
        if (!is_planned(o, t->operations, chosen_operations(t))) continue;
        for (window_flavor f = 0; f < FLAVORS; f++) {
            if (!has(chosen_flavors, (int)f)) continue;
            for (sync_mode s = NO_SYNC; s < SYNC_MODES; s++)
                if (is_planned(s, t->sync_modes, options.sync_modes))
                    add_sizes(p, (bench_trial){t, o, f, s});
        }
    }
}

plan plan_make(void) {
    int most = test_count * OPERATIONS * FLAVORS * SYNC_MODES * options.size_count;
    plan p = {.trials = allocate((size_t)most, sizeof *p.trials)};
    set chosen_flavors = possible_flavors();
    for (int i = 0; i < test_count; i++) {
        if (!has(options.tests, i)) continue;
        const char *obstacle = obstacle_to(&tests[i]);
        if (obstacle)
            job_note("skipping the test %s: %s", tests[i].label.name, obstacle);
        else
            add_test(&p, &tests[i], chosen_flavors);
    }
    return p;
}
