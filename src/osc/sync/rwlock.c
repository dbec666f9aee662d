#include "osc/sync/rwlock.h"

#include "osc/sync/hold_back.h"

// The tickets' word has how many are out in its low half, and how many were served in its high one.
#define TICKET ((uint64_t)1)
#define SERVED ((uint64_t)1 << 32)

// Handing the lock over by ticket costs several trips of its cache line. So a writer that meets a
// brief holder first tries again for this long.
enum { RETRY_NS = 20000 };

uint64_t fs_rwlock_fetch_add_by_cpu(fs_rwlock_attempt *self, fs_rwlock_word word, uint64_t amount) {
    _Atomic uint64_t *place = &self->lock->words[word];
    return amount ? atomic_fetch_add(place, amount) : atomic_load(place);
}

static uint64_t add_to_state(fs_rwlock_attempt *attempt, uint64_t amount) {
    return attempt->fetch_add(attempt, FS_RWLOCK_STATE, amount);
}

static uint64_t read_state(fs_rwlock_attempt *attempt) { return add_to_state(attempt, 0); }

static bool try_reading(fs_rwlock_attempt *attempt) {
    if (attempt->stage == FS_COUNTED) return !(read_state(attempt) & FS_WRITERS);
    if (attempt->stage == FS_GIVING_WAY && read_state(attempt) / FS_CLAIM == attempt->claims)
        return false;
    uint64_t seen = add_to_state(attempt, FS_READER);
    if (attempt->stage == FS_ARRIVING && (seen & FS_CLAIM)) {
        add_to_state(attempt, -FS_READER);
        attempt->claims = seen / FS_CLAIM;
        attempt->stage = FS_GIVING_WAY;
        return false;
    }
    attempt->stage = FS_COUNTED;
    return !(seen & FS_WRITERS);
}

// A writer counts itself in, and out again if it finds an obstacle. That obstructs others for a
// moment, so all but its first try read the state first. *seen is the state that decided.
static bool enter_as_writer(fs_rwlock_attempt *attempt, uint64_t obstacles, uint64_t *seen) {
    if (attempt->stage != FS_ARRIVING && ((*seen = read_state(attempt)) & obstacles)) return false;
    *seen = add_to_state(attempt, FS_WRITER);
    if (!(*seen & obstacles)) return true;
    add_to_state(attempt, -FS_WRITER);
    return false;
}

static void set_claim(fs_rwlock_attempt *attempt, bool is_claiming) {
    if (attempt->is_claiming != is_claiming) add_to_state(attempt, FS_CLAIM);
    attempt->is_claiming = is_claiming;
}

// While a writer holds the lock, no reader could use a pause in the claim.
static bool try_as_first(fs_rwlock_attempt *attempt, uint64_t now_ns) {
    uint64_t seen;
    if (enter_as_writer(attempt, FS_READERS | FS_WRITERS, &seen)) {
        set_claim(attempt, false);
        attempt->fetch_add(attempt, FS_RWLOCK_TICKETS, SERVED - TICKET);
        return true;
    }
    if (seen & FS_WRITERS) attempt->since_ns = now_ns;
    set_claim(attempt, fs_holds_back(now_ns - attempt->since_ns));
    return false;
}

static bool try_writing(fs_rwlock_attempt *attempt, uint64_t now_ns) {
    if (attempt->stage == FS_FIRST) return try_as_first(attempt, now_ns);
    if (attempt->stage == FS_QUEUED) {
        uint64_t tickets = attempt->fetch_add(attempt, FS_RWLOCK_TICKETS, 0);
        attempt->ahead = attempt->ticket - (uint32_t)(tickets / SERVED);
    } else {
        uint64_t seen;
        if (enter_as_writer(attempt, FS_READERS | FS_WRITERS | FS_CLAIM, &seen)) return true;
        if (attempt->stage == FS_ARRIVING) attempt->since_ns = now_ns;
        attempt->stage = FS_RETRYING;
        if (!(seen & (FS_READERS | FS_CLAIM)) && now_ns - attempt->since_ns < RETRY_NS)
            return false;
        uint64_t tickets = attempt->fetch_add(attempt, FS_RWLOCK_TICKETS, TICKET);
        attempt->ahead = (uint32_t)(tickets % SERVED);
        attempt->ticket = (uint32_t)(tickets / SERVED) + attempt->ahead;
    }
    attempt->stage = attempt->ahead > 0 ? FS_QUEUED : FS_FIRST;
    attempt->since_ns = now_ns;
    return attempt->stage == FS_FIRST && try_as_first(attempt, now_ns);
}

bool fs_rwlock_try(fs_rwlock_attempt *attempt, uint64_t now_ns) {
    return attempt->is_writer ? try_writing(attempt, now_ns) : try_reading(attempt);
}
