#include "check/memory/bytes.h"

#include <stdlib.h>

enum { WORD_BITS = 64 };

static unsigned first_word(const fs_byte_set *set) { return set->low / WORD_BITS; }

static unsigned end_word(const fs_byte_set *set) {
    return (set->high + WORD_BITS - 1U) / WORD_BITS;
}

// The bits below `byte` among those of a word.
static uint64_t bits_below(unsigned byte, unsigned word) {
    if (byte <= word * WORD_BITS) return 0;
    return byte >= (word + 1) * WORD_BITS ? UINT64_MAX : ((uint64_t)1 << byte % WORD_BITS) - 1;
}

static uint64_t word_of(const fs_byte_set *set, unsigned word) {
    return set->bitmap ? set->bitmap[word]
                       : bits_below(set->high, word) & ~bits_below(set->low, word);
}

static fs_byte_set overlap_of_ranges(const fs_byte_set *one, const fs_byte_set *other) {
    return (fs_byte_set){NULL, FS_MAX(one->low, other->low), FS_MIN(one->high, other->high)};
}

fs_byte_set fs_byte_sets_meeting(const fs_byte_set *one, const fs_byte_set *other) {
    fs_byte_set both = overlap_of_ranges(one, other), found = {0};
    if (!one->bitmap && !other->bitmap) return both;
    for (unsigned word = first_word(&both); word < end_word(&both); word++) {
        uint64_t bits = word_of(one, word) & word_of(other, word);
        if (!bits) continue;
        if (!found.high) found.low = (uint16_t)(word * WORD_BITS + (unsigned)__builtin_ctzll(bits));
        found.high = (uint16_t)((word + 1) * WORD_BITS - (unsigned)__builtin_clzll(bits));
    }
    return found;
}

static void give_bitmap(fs_byte_set *set) {
    if (set->bitmap) return;
    uint64_t *bitmap = fs_allocate_zeroed(1, FS_BLOCK_BITMAP_BYTES);
    for (unsigned word = first_word(set); word < end_word(set); word++)
        bitmap[word] = word_of(set, word);
    set->bitmap = bitmap;
}

void fs_byte_set_add(fs_byte_set *set, const fs_byte_set *more) {
    if (fs_byte_set_is_empty(set)) set->low = set->high = more->low;
    if (set->bitmap || more->bitmap || more->low > set->high || more->high < set->low) {
        give_bitmap(set);
        for (unsigned word = first_word(more); word < end_word(more); word++)
            set->bitmap[word] |= word_of(more, word);
    }
    set->low = FS_MIN(set->low, more->low);
    set->high = FS_MAX(set->high, more->high);
}

static void remove_from_bitmap(fs_byte_set *set, const fs_byte_set *gone) {
    fs_byte_set both = overlap_of_ranges(set, gone);
    for (unsigned word = first_word(&both); word < end_word(&both); word++)
        set->bitmap[word] &= ~word_of(gone, word);
    unsigned word = first_word(set);
    while (word < end_word(set) && !set->bitmap[word]) word++;
    if (word == end_word(set))
        fs_byte_set_clear(set);
    else
        set->low = FS_MAX(set->low, (uint16_t)(word * WORD_BITS));
}

// Returns whether that was possible without a new bitmap.
static bool try_remove(fs_byte_set *set, const fs_byte_set *gone) {
    if (!fs_byte_sets_may_meet(set, gone)) return true;
    if (set->bitmap)
        remove_from_bitmap(set, gone);
    else if (!gone->bitmap && gone->low <= set->low)
        set->low = FS_MIN(gone->high, set->high);
    else if (!gone->bitmap && gone->high >= set->high)
        set->high = gone->low;
    else
        return false;
    return true;
}

void fs_byte_set_thin(fs_byte_set *set, const fs_byte_set *gone) {
    if (try_remove(set, gone)) return;
    for (unsigned word = first_word(set); word < end_word(set); word++)
        if (word_of(set, word) & ~word_of(gone, word)) return;
    fs_byte_set_clear(set);
}

void fs_byte_set_remove(fs_byte_set *set, const fs_byte_set *gone) {
    if (try_remove(set, gone)) return;
    give_bitmap(set);
    remove_from_bitmap(set, gone);
}

void fs_byte_set_clear(fs_byte_set *set) {
    free(set->bitmap);
    *set = (fs_byte_set){0};
}
