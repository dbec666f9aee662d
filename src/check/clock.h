// Vector clocks. The end of an access has a stamp, and a clock is a set of such ends that are known
// to lie in the past. Stamps of one timeline are in order, so a clock keeps only the last of each.
#ifndef FS_CHECK_CLOCK_H
#define FS_CHECK_CLOCK_H

#include "core/map.h"

// From the top: the rank that owns the timeline, the timeline's index there, and a time from 1.
// Every clock knows the stamp 0.
typedef uint64_t fs_stamp;
enum { FS_STAMP_TIME_BITS = 36, FS_STAMP_INDEX_BITS = 10, FS_STAMP_RANK_BITS = 18 };

static inline uint64_t fs_stamp_timeline(fs_stamp stamp) { return stamp >> FS_STAMP_TIME_BITS; }

// A zeroed one is empty.
typedef struct {
    fs_stamp *stamps; // ascending
    uint32_t count, capacity;
} fs_clock;

bool fs_clock_knows(const fs_clock *clock, fs_stamp stamp);
void fs_clock_learn(fs_clock *clock, fs_stamp stamp);
void fs_clock_join(fs_clock *clock, const fs_clock *other);
void fs_clock_assign(fs_clock *clock, const fs_clock *other);
bool fs_clocks_equal(const fs_clock *one, const fs_clock *other);
// Frees its memory, and leaves it empty.
void fs_clock_clear(fs_clock *clock);
// The same for each of a list that ends with NULL.
void fs_clocks_clear(fs_clock *const *clocks);
#define FS_CLOCKS_CLEAR(...) fs_clocks_clear((fs_clock *[]){__VA_ARGS__, NULL})

// In a map of clocks: the one under `key`, which starts empty; and how to dispose of each.
fs_clock *fs_clock_in(fs_map *clocks, uint64_t key);
void fs_clock_destroy(void *clock);

// ---- This rank's timelines. Engine lock.

enum { FS_TIMELINES = 1 << FS_STAMP_INDEX_BITS };

// A new stamp, for an end that comes after all of `known`. It continues a timeline whose last stamp
// is known, so a rank has only as many timelines as it has unordered ends. Returns 0 if none of the
// first `most` timelines will do.
fs_stamp fs_stamp_take(int rank, const fs_clock *known, unsigned most);
// The stamp after `last`, for a caller that accepts that knowing it implies knowing `last`. Returns
// 0 if that timeline has gone on since.
fs_stamp fs_stamp_follow(fs_stamp last);

#endif
