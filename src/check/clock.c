#include "check/clock.h"

#include <stdlib.h>

static const uint64_t last_time = ((uint64_t)1 << FS_STAMP_TIME_BITS) - 1;

// The place of the first stamp that is not below `stamp`.
static uint32_t place_of(const fs_clock *clock, fs_stamp stamp) {
    uint32_t low = 0, high = clock->count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (clock->stamps[middle] < stamp)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool share_timeline(fs_stamp one, fs_stamp other) {
    return fs_stamp_timeline(one) == fs_stamp_timeline(other);
}

bool fs_clock_knows(const fs_clock *clock, fs_stamp stamp) {
    uint32_t place = place_of(clock, stamp);
    return stamp == 0 || (place < clock->count && share_timeline(clock->stamps[place], stamp));
}

static void reserve(fs_clock *clock, uint32_t count) {
    if (count <= clock->capacity) return;
    clock->capacity = FS_MAX(count, 2 * clock->capacity);
    clock->stamps = fs_reallocate(clock->stamps, clock->capacity, sizeof(fs_stamp));
}

void fs_clock_learn(fs_clock *clock, fs_stamp stamp) {
    if (stamp) fs_clock_join(clock, &(fs_clock){&stamp, 1});
}

// Advances the timelines that both have, and returns how many only `other` has.
static uint32_t advance_shared(fs_clock *clock, const fs_clock *other) {
    uint32_t lacking = 0, place = place_of(clock, other->stamps[0] & ~last_time);
    for (const fs_stamp *news = other->stamps; news < other->stamps + other->count; news++) {
        while (place < clock->count && clock->stamps[place] < (*news & ~last_time)) place++;
        if (place < clock->count && share_timeline(clock->stamps[place], *news))
            clock->stamps[place] = FS_MAX(clock->stamps[place], *news);
        else
            lacking++;
    }
    return lacking;
}

void fs_clock_join(fs_clock *clock, const fs_clock *other) {
    if (other->count == 0) return;
    uint32_t own = clock->count, theirs = other->count, lacking = advance_shared(clock, other);
    clock->count += lacking;
    reserve(clock, clock->count);
    // Merges from the top, until the gap for the new timelines has closed.
    for (fs_stamp *stamps = clock->stamps; lacking > 0;) {
        fs_stamp news = other->stamps[theirs - 1];
        if (own > 0 && stamps[own - 1] >= news) {
            theirs -= share_timeline(stamps[own - 1], news);
            own--;
            stamps[own + lacking] = stamps[own];
        } else {
            theirs--;
            stamps[own + --lacking] = news;
        }
    }
}

void fs_clock_assign(fs_clock *clock, const fs_clock *other) {
    reserve(clock, other->count);
    clock->count = other->count;
    if (other->count) memcpy(clock->stamps, other->stamps, other->count * sizeof(fs_stamp));
}

bool fs_clocks_equal(const fs_clock *one, const fs_clock *other) {
    return one->count == other->count &&
           (!one->count || !memcmp(one->stamps, other->stamps, one->count * sizeof(fs_stamp)));
}

void fs_clock_clear(fs_clock *clock) {
    free(clock->stamps);
    *clock = (fs_clock){0};
}

void fs_clocks_clear(fs_clock *const *clocks) {
    while (*clocks) fs_clock_clear(*clocks++);
}

fs_clock *fs_clock_in(fs_map *clocks, uint64_t key) {
    fs_clock *clock = fs_map_find(clocks, key);
    if (!clock) fs_map_set(clocks, key, clock = FS_NEW(fs_clock));
    return clock;
}

void fs_clock_destroy(void *clock) {
    fs_clock_clear(clock);
    free(clock);
}

// ---- This rank's timelines

static fs_stamp last_stamps[FS_TIMELINES]; // 0 for one that is unused

static bool has_time_left(fs_stamp last) { return (last & last_time) != last_time; }

fs_stamp fs_stamp_take(int rank, const fs_clock *known, unsigned most) {
    fs_stamp first = (uint64_t)rank << (FS_STAMP_INDEX_BITS + FS_STAMP_TIME_BITS);
    uint32_t place = place_of(known, first);
    for (unsigned index = 0; index < most; index++) {
        fs_stamp *last = &last_stamps[index];
        if (*last == 0) return *last = first + ((uint64_t)index << FS_STAMP_TIME_BITS) + 1;
        while (place < known->count && known->stamps[place] < *last) place++;
        if (place < known->count && known->stamps[place] == *last && has_time_left(*last))
            return ++*last;
    }
    return 0;
}

fs_stamp fs_stamp_follow(fs_stamp last) {
    fs_stamp *current = &last_stamps[fs_stamp_timeline(last) % FS_TIMELINES];
    return last && *current == last && has_time_left(last) ? ++*current : 0;
}
