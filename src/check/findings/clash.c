#include "check/findings/clash.h"

#include "boot/boot.h"
#include "check/findings/finding.h"
#include "check/window.h"
#include "core/thread.h"

#include <inttypes.h>

static bool is_on_target(const fs_access *access) {
    return !fs_access_is_programs(access) && !access->form.is_at_origin;
}

// ---- Where

static const fs_checked_window *window_holding(const fs_access *later, const fs_clash *clash) {
    const fs_access *through = is_on_target(later) ? later : &clash->earlier;
    const fs_checked_window *window = fs_checked_window_named(through->window);
    if (window && is_on_target(through)) return window;
    LIST_FOREACH (window, &fs_checked_windows, link)
        if (fs_win_covers(window->win, clash->bytes.low, 1)) break;
    return window;
}

static void add_bytes(fs_draft *draft, const fs_access *later, const fs_clash *clash) {
    const fs_checked_window *window = window_holding(later, clash);
    uintptr_t first = clash->bytes.low, last = clash->bytes.high - 1;
    if (window && window->win->flavor != MPI_WIN_FLAVOR_DYNAMIC)
        fprintf(draft->text, "  bytes %" PRIuPTR " to %" PRIuPTR,
                first - (uintptr_t)window->win->base, last - (uintptr_t)window->win->base);
    else
        fprintf(draft->text, "  bytes %#" PRIxPTR " to %#" PRIxPTR, first, last);
    if (window) fprintf(draft->text, " of %s,", fs_checked_window_label(window).chars);
    fprintf(draft->text, " on rank %d\n", fs_job.rank);
}

// ---- Who

static void add_access(fs_draft *draft, const fs_access *access, bool names_window) {
    fs_access_form form = access->form;
    fs_text what = {0};
    fs_text_add(&what, "", "%s them", fs_access_writes(access) ? "writes" : "reads");
    if (form.is_at_origin)
        fs_text_add(&what, " ", "as its %s buffer", fs_access_writes(access) ? "result" : "origin");
    if (form.kind == FS_ACCESS_ATOMIC)
        fs_text_add(&what, " ", "with %s on %s", fs_op_name(form.op),
                    fs_datatype_name(&fs_predefined_types[form.element]));
    const fs_checked_window *window = fs_checked_window_named(access->window);
    if (window && (form.is_at_origin || names_window))
        fs_text_add(&what, ", ", "on %s", fs_checked_window_label(window).chars);
    fs_draft_add_site(draft, access->site, what.chars);
}

// ---- What would order them

static const char *completion_of(const fs_access *operation) {
    switch (operation->form.epoch) {
    case FS_EPOCH_PASSIVE:
        return operation->form.is_at_origin
                   ? "MPI_Win_flush_local, an unlock, or a wait for its request"
                   : "MPI_Win_flush or an unlock";
    case FS_EPOCH_STARTED:
        return operation->form.is_at_origin ? "MPI_Win_complete"
                                            : "MPI_Win_complete, and MPI_Win_wait at the target";
    default: return "MPI_Win_fence";
    }
}

static void add_remedy(fs_draft *draft, const fs_access *earlier, const fs_access *later) {
    const fs_access *operation = fs_access_is_programs(earlier) ? later : earlier;
    bool is_one_rank = earlier->site->rank == later->site->rank;
    bool has_threads = fs_thread_has_company();
    fputs("  to order them, ", draft->text);
    if (is_one_rank && operation == later)
        fputs("make their threads meet at a join, a lock or a barrier", draft->text);
    else if (is_one_rank)
        fprintf(draft->text, "complete the first by %s%s", completion_of(operation),
                has_threads ? "; and if they are in different threads, make those meet at a join, "
                              "a lock or a barrier"
                            : "");
    else if (operation->form.epoch >= FS_EPOCH_EVEN_FENCE)
        fputs("put an MPI_Win_fence between them", draft->text);
    else if (operation->form.epoch == FS_EPOCH_STARTED)
        fputs("end the exposure epoch of one by MPI_Win_wait before the other begins", draft->text);
    else
        fprintf(draft->text,
                "complete the %s by %s, and pass a message or a barrier between the two; or make "
                "each under MPI_Win_lock, one of them exclusive",
                operation->site->action, completion_of(operation));
    fputc('\n', draft->text);
}

// ---- The whole

static bool is_hinted(const fs_access *access) {
    const fs_checked_window *window = fs_checked_window_named(access->window);
    return window && window->win->memory.expects_atomics;
}

static const struct {
    const char *trouble, *remedy;
} words[] = {
    [FS_DATA_RACE] = {"touch the same bytes"},
    [FS_MIXED_ELEMENTS] = {"update the same bytes as different elements",
                           "accumulates may meet only on elements of the same predefined type, "
                           "which start at the same bytes"},
    [FS_MIXED_OPS] = {"update the same bytes with different ops",
                      "the standard lets accumulates meet only if they use the same op, or "
                      "MPI_NO_OP; Farside keeps these atomic, but another MPI may not"},
    [FS_MIXED_WINDOWS] = {"update the same bytes through different windows",
                          "the standard makes accumulates atomic only within one window"},
};

static void report_accesses(const fs_access *later, const fs_clash *clash) {
    const fs_access *earlier = &clash->earlier;
    bool breaks_hint = clash->conflict == FS_MIXED_OPS && is_hinted(later);
    bool is_forgiven = clash->conflict <= FS_MIXED_WINDOWS && !breaks_hint;
    fs_draft draft;
    if (!fs_draft_begin(&draft, is_forgiven ? FS_WARNING : FS_FINDING, earlier->site, later->site))
        return;
    fprintf(draft.text, "%s at %s and %s at %s %s, and nothing orders them\n",
            earlier->site->action, fs_site_line(earlier->site).place, later->site->action,
            fs_site_line(later->site).place, words[clash->conflict].trouble);
    add_bytes(&draft, later, clash);
    bool has_two_windows =
        is_on_target(earlier) && is_on_target(later) && earlier->window != later->window;
    add_access(&draft, earlier, has_two_windows);
    add_access(&draft, later, has_two_windows);
    if (breaks_hint)
        fputs("  the window's hint accumulate_ops asserts that they never do\n", draft.text);
    else if (words[clash->conflict].remedy)
        fprintf(draft.text, "  %s\n", words[clash->conflict].remedy);
    add_remedy(&draft, earlier, later);
    fs_draft_finish(&draft);
}

void fs_report_false_assertion(uint64_t window_name, const fs_site *asserter, const char *claim,
                               const fs_site *other, const char *deed) {
    fs_draft draft;
    if (!fs_draft_begin(&draft, FS_FINDING, asserter, other)) return;
    fprintf(draft.text, "false assertion: %s at %s asserts %s, but %s at %s %s\n", asserter->action,
            fs_site_line(asserter).place, claim, other->action, fs_site_line(other).place, deed);
    const fs_checked_window *window = fs_checked_window_named(window_name);
    if (window) fprintf(draft.text, "  on %s\n", fs_checked_window_label(window).chars);
    fs_draft_add_site(&draft, asserter, "makes the assertion");
    fs_draft_add_site(&draft, other, deed);
    fputs("  leave the assertion out, or make it true\n", draft.text);
    fs_draft_finish(&draft);
}

static fs_map clashed_at_origin; // a set of sites

bool fs_site_has_clashed_at_origin(const fs_site *site) {
    return fs_map_find(&clashed_at_origin, (uintptr_t)site);
}

void fs_report_clash(const fs_access *later, const fs_clash *clash) {
    if (clash->earlier.form.is_at_origin)
        fs_map_set(&clashed_at_origin, (uintptr_t)clash->earlier.site, &clashed_at_origin);
    if (clash->conflict != FS_FALSE_NOCHECK) {
        report_accesses(later, clash);
        return;
    }
    bool is_later = later->form.is_unchecked;
    fs_report_false_assertion(later->window, is_later ? later->site : clash->earlier.site,
                              "MPI_MODE_NOCHECK", is_later ? clash->earlier.site : later->site,
                              "may hold a conflicting lock at the same time");
}
