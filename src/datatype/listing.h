// The blocks of an indexed type whose elements are dense. Programs make long ones inside their
// loops, so such a type has no array of parts, and its layout borrows these numbers.
#ifndef FS_DATATYPE_LISTING_H
#define FS_DATATYPE_LISTING_H

#include "datatype/datatype.h"

typedef struct fs_listing {
    fs_datatype *element;
    fs_block_list blocks; // by the origins of their first elements, and without an id
    size_t touching;      // how many begin where the one before ends
    ptrdiff_t *numbers;   // from malloc
} fs_listing;

// `numbers` has `count` offsets in bytes. Unless all blocks have `length` elements, that is 0, and
// their lengths follow, with room for one more. The element has data. Returns false if no block
// has, or if a length is negative or a bound overflows.
bool fs_listing_make(fs_listing *listing, fs_datatype *element, ptrdiff_t *numbers, size_t count,
                     ptrdiff_t length);

static inline size_t fs_listing_length(const fs_listing *listing, size_t block) {
    const ptrdiff_t *starts = listing->blocks.starts;
    return starts ? (size_t)(starts[block + 1] - starts[block]) : listing->blocks.length;
}

// One of any type's `part_count` parts. Its counts of what comes before it are not set.
static inline fs_part fs_datatype_part(const fs_datatype *type, size_t index) {
    const fs_listing *listing = type->listing;
    if (!listing) return type->parts[index];
    return (fs_part){listing->blocks.offsets[index],
                     fs_listing_length(listing, index) / listing->element->size,
                     listing->element->extent, listing->element};
}

#endif
