#include "datatype/listing.h"

// Both work on copies, which stay in registers.

static bool survey_equal_blocks(fs_listing *listing, size_t count, ptrdiff_t length) {
    const ptrdiff_t *offsets = listing->numbers;
    ptrdiff_t low = offsets[0], high = low, bytes;
    size_t touching = 0;
    for (size_t i = 1; i < count; i++) {
        low = FS_MIN(low, offsets[i]);
        high = FS_MAX(high, offsets[i]);
        touching += (size_t)offsets[i] - (size_t)offsets[i - 1] == (size_t)length;
    }
    if (__builtin_mul_overflow(count, length, &bytes) ||
        __builtin_add_overflow(high, length, &high))
        return false;
    listing->blocks =
        (fs_block_list){count, (size_t)length, offsets, NULL, (size_t)bytes, low, high};
    listing->touching = touching;
    return true;
}

// Drops the empty blocks, and turns the lengths into starts.
static bool survey_unequal_blocks(fs_listing *listing, size_t count, ptrdiff_t unit) {
    ptrdiff_t *offsets = listing->numbers, *starts = offsets + count;
    ptrdiff_t low = PTRDIFF_MAX, high = PTRDIFF_MIN, end = 0, bytes = 0, longest = 0;
    size_t kept = 0, touching = 0;
    for (size_t i = 0; i < count; i++) {
        ptrdiff_t offset = offsets[i], length = starts[i];
        if (length == 0) continue;
        touching += kept > 0 && offset == end;
        offsets[kept] = offset;
        starts[kept++] = bytes;
        if (length < 0 || __builtin_mul_overflow(length, unit, &length) ||
            __builtin_add_overflow(offset, length, &end) ||
            __builtin_add_overflow(bytes, length, &bytes))
            return false;
        low = FS_MIN(low, offset);
        high = FS_MAX(high, end);
        longest = FS_MAX(longest, length);
    }
    if (kept == 0) return false;
    starts[kept] = bytes;
    bool are_equal = (size_t)bytes / kept == (size_t)longest;
    listing->blocks = (fs_block_list){kept,          are_equal ? (size_t)longest : 0,
                                      offsets,       are_equal ? NULL : starts,
                                      (size_t)bytes, low,
                                      high};
    listing->touching = touching;
    return true;
}

bool fs_listing_make(fs_listing *listing, fs_datatype *element, ptrdiff_t *numbers, size_t count,
                     ptrdiff_t length) {
    *listing = (fs_listing){element, .numbers = numbers};
    if (length == 0) return survey_unequal_blocks(listing, count, element->extent);
    return length > 0 && !__builtin_mul_overflow(length, element->extent, &length) &&
           survey_equal_blocks(listing, count, length);
}
