#include "check/order/meeting.h"

#include "check/findings/clash.h"
#include "check/findings/finding.h"
#include "check/order/thread.h"

#include <stdlib.h>

typedef struct member {
    bool has_arrived;
    int rank;
    uint64_t question;
    fs_clock clock;
    fs_member_range *needed;
    size_t range_count;
    size_t next_range; // all before this member of this range have arrived
    int next_index;
    LIST_ENTRY(member) in_waiting;
} member;

typedef struct meeting {
    fs_arrival first;
    const fs_site *first_site;
    // A member that has gone on to another meeting while this one is incomplete.
    uint64_t followed_by;
    const fs_site *follower_site;
    int arrivals;
    LIST_HEAD(, member) waiting;
    // Usually all need the same members, so the last answer is kept.
    const member *answered;
    fs_clock answer;
    member members[];
} meeting;

static fs_map meetings;
// Communicators whose members disagree on what is the same meeting, with all that they have known.
static fs_map confused;

// ---- Arriving

void fs_meeting_arrive(int hub, const fs_arrival *arrival, const fs_site *site,
                       const fs_member_range *needed, size_t range_count, fs_question *question) {
    fs_clock known = fs_thread_release(hub);
    fs_note note = {0};
    fs_question_open(question, hub);
    FS_NOTE_PUT(&note, *arrival);
    fs_note_put_site(&note, hub, site);
    FS_NOTE_PUT(&note, question->number);
    fs_note_put_clock(&note, &known);
    FS_NOTE_PUT(&note, range_count);
    fs_note_put(&note, needed, range_count * sizeof *needed);
    fs_note_send(hub, FS_NOTE_ARRIVAL, &note);
    fs_clock_clear(&known);
}

// ---- Comparing the members' calls

static void warn(const fs_site *one, const fs_site *other, const char *trouble) {
    fs_draft draft;
    if (!fs_draft_begin(&draft, FS_WARNING, one, other)) return;
    fprintf(draft.text, "%s at %s and %s at %s %s\n", one->action, fs_site_line(one).place,
            other->action, fs_site_line(other).place, trouble);
    fs_draft_add_site(&draft, one, "is called");
    fs_draft_add_site(&draft, other, "is called");
    fputs("  ranks must start the same collectives in the same order; another MPI, or a larger "
          "message, may deadlock here\n",
          draft.text);
    fs_draft_finish(&draft);
}

static void compare_assertions(const meeting *at, const fs_arrival *arrival, const fs_site *site) {
    int differing = at->first.terms.assertions ^ arrival->terms.assertions;
    int mode = differing & MPI_MODE_NOPRECEDE ? MPI_MODE_NOPRECEDE : differing;
    bool is_firsts = at->first.terms.assertions & mode;
    if (mode)
        fs_report_false_assertion(
            arrival->context, is_firsts ? at->first_site : site,
            mode == MPI_MODE_NOPRECEDE ? "MPI_MODE_NOPRECEDE" : "MPI_MODE_NOSUCCEED",
            is_firsts ? site : at->first_site, "does not, and all ranks must or none");
}

// Returns whether they are the same collective.
static bool compare_terms(const meeting *at, const fs_arrival *arrival, const fs_site *site) {
    fs_meeting_terms first = at->first.terms, terms = arrival->terms;
    if (first.kind != terms.kind || first.root != terms.root) {
        warn(at->first_site, site,
             first.kind != terms.kind ? "take the same place in the order of collectives"
                                      : "have different roots");
        return false;
    }
    if (first.position != terms.position)
        warn(at->first_site, site, "match, but collectives are started in different orders");
    compare_assertions(at, arrival, site);
    return true;
}

// Finds two ranks that take collectives on two communicators in opposite orders.
static void compare_sequence(const meeting *at, const fs_arrival *arrival, const fs_site *site) {
    if (!arrival->previous_meeting) return;
    if (at->followed_by == arrival->previous_meeting)
        warn(at->follower_site, site,
             "are on different communicators, and are started in different orders");
    meeting *previous = fs_map_find(&meetings, arrival->previous_meeting);
    if (!previous) return;
    previous->followed_by = arrival->meeting;
    previous->follower_site = site;
}

// ---- Answering

static bool has_all_needed(const meeting *at, member *asker) {
    for (; asker->next_range < asker->range_count; asker->next_range++) {
        fs_member_range range = asker->needed[asker->next_range];
        for (asker->next_index = FS_MAX(asker->next_index, range.low);
             asker->next_index < range.high; asker->next_index++)
            if (!at->members[asker->next_index].has_arrived) return false;
        asker->next_index = 0;
    }
    return true;
}

static bool need_the_same(const member *one, const member *other) {
    return one->range_count == other->range_count &&
           memcmp(one->needed, other->needed, one->range_count * sizeof *one->needed) == 0;
}

static void answer(meeting *at, member *asker) {
    if (!at->answered || !need_the_same(asker, at->answered)) {
        at->answer.count = 0;
        for (size_t i = 0; i < asker->range_count; i++)
            for (int index = asker->needed[i].low; index < asker->needed[i].high; index++)
                fs_clock_join(&at->answer, &at->members[index].clock);
    }
    at->answered = asker;
    LIST_REMOVE(asker, in_waiting);
    fs_question_answer(asker->rank, asker->question, &at->answer);
}

static void destroy(void *value) {
    meeting *ended = value;
    for (int index = 0; index < ended->first.members; index++) {
        fs_clock_clear(&ended->members[index].clock);
        free(ended->members[index].needed);
    }
    fs_clock_clear(&ended->answer);
    free(ended);
}

static void answer_ready(meeting *at) {
    for (member *asker = LIST_FIRST(&at->waiting), *next; asker; asker = next) {
        next = LIST_NEXT(asker, in_waiting);
        if (has_all_needed(at, asker)) answer(at, asker);
    }
    if (at->arrivals < at->first.members) return;
    fs_map_remove(&meetings, at->first.meeting);
    destroy(at);
}

// A member might otherwise wait for an arrival that the library itself does not need.
static void give_up_on(uint64_t context) {
    fs_clock *known = fs_clock_in(&confused, context);
    for (size_t i = 0; i < meetings.capacity; i++) {
        meeting *each = meetings.entries[i].value;
        if (!each || each->first.context != context) continue;
        for (int index = 0; index < each->first.members; index++)
            fs_clock_join(known, &each->members[index].clock);
        for (member *asker; (asker = LIST_FIRST(&each->waiting));) {
            LIST_REMOVE(asker, in_waiting);
            fs_question_answer(asker->rank, asker->question, known);
        }
    }
}

static meeting *meeting_of(const fs_arrival *arrival, const fs_site *site) {
    meeting *at = fs_map_find(&meetings, arrival->meeting);
    if (at) return at;
    at = fs_allocate_zeroed(1, sizeof *at + (size_t)arrival->members * sizeof(member));
    at->first = *arrival;
    at->first_site = site;
    fs_map_set(&meetings, arrival->meeting, at);
    return at;
}

static void take_arrival(fs_note_reader *reader) {
    const fs_arrival *arrival = &FS_NOTE_TAKE(reader, fs_arrival);
    const fs_site *site = fs_note_take_site(reader);
    uint64_t question = FS_NOTE_TAKE(reader, uint64_t);
    fs_clock known = fs_note_take_clock(reader), *all = fs_map_find(&confused, arrival->context);
    if (all) {
        fs_clock_join(all, &known);
        fs_question_answer(reader->source, question, all);
        return;
    }
    meeting *at = meeting_of(arrival, site);
    member *arrived = &at->members[arrival->index];
    *arrived = (member){true, reader->source, question};
    fs_clock_assign(&arrived->clock, &known);
    arrived->range_count = FS_NOTE_TAKE(reader, size_t);
    size_t bytes = arrived->range_count * sizeof *arrived->needed;
    arrived->needed = memcpy(fs_allocate(bytes + 1), fs_note_take(reader, bytes), bytes);
    LIST_INSERT_HEAD(&at->waiting, arrived, in_waiting);
    at->arrivals++;
    compare_sequence(at, arrival, site);
    compare_terms(at, arrival, site) ? answer_ready(at) : give_up_on(arrival->context);
}

void fs_meetings_open(void) { fs_notes_listen(FS_NOTE_ARRIVAL, take_arrival); }

void fs_meetings_close(void) {
    fs_map_clear(&meetings, destroy);
    fs_map_clear(&confused, fs_clock_destroy);
}
