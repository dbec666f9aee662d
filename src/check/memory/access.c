#include "check/memory/access.h"

#include "datatype/reduce.h"

static bool is_atomic(const fs_access *access) { return access->form.kind == FS_ACCESS_ATOMIC; }

static bool is_lock(const fs_access *access) { return access->form.kind >= FS_ACCESS_SHARED_LOCK; }

bool fs_access_writes(const fs_access *access) {
    if (is_atomic(access)) return access->form.op != FS_OP_NO_OP;
    return access->form.kind == FS_ACCESS_STORE || access->form.kind == FS_ACCESS_WRITE ||
           access->form.kind == FS_ACCESS_EXCLUSIVE_LOCK;
}

// Types that compute alike, such as MPI_LONG and MPI_INT64_T, stand for each other.
static bool have_same_elements(fs_access_form one, fs_access_form other) {
    return fs_arithmetic_of[one.element] == fs_arithmetic_of[other.element] &&
           fs_predefined_types[one.element].size == fs_predefined_types[other.element].size &&
           one.phase == other.phase;
}

// A compare-and-swap has the op MPI_REPLACE. One origin's accumulates take effect in order.
static fs_conflict conflict_of_atomics(const fs_access *one, const fs_access *other) {
    if (!have_same_elements(one->form, other->form)) return FS_MIXED_ELEMENTS;
    if (one->window != other->window) return FS_MIXED_WINDOWS;
    bool ops_agree = one->form.op == other->form.op || !fs_access_writes(one) ||
                     !fs_access_writes(other) || one->site->rank == other->site->rank;
    return ops_agree ? FS_MAY_MEET : FS_MIXED_OPS;
}

static bool watches(const fs_access *poll, const fs_access *update) {
    return poll->form.kind == FS_ACCESS_POLL && is_atomic(update) && update->form.is_one_element;
}

fs_conflict fs_access_conflict(const fs_access *one, const fs_access *other) {
    if (!fs_access_writes(one) && !fs_access_writes(other)) return FS_MAY_MEET;
    if (fs_access_is_programs(one) && fs_access_is_programs(other)) return FS_MAY_MEET;
    if (is_lock(one) || is_lock(other))
        return one->form.is_unchecked || other->form.is_unchecked ? FS_FALSE_NOCHECK : FS_MAY_MEET;
    if (is_atomic(one) && is_atomic(other)) return conflict_of_atomics(one, other);
    return watches(one, other) || watches(other, one) ? FS_MAY_MEET : FS_DATA_RACE;
}

bool fs_access_subsumes(const fs_access *later, const fs_access *earlier) {
    fs_access_form form = later->form;
    switch (form.kind) {
    case FS_ACCESS_WRITE: return true;
    case FS_ACCESS_STORE: return fs_access_is_programs(earlier);
    case FS_ACCESS_READ: return !fs_access_writes(earlier);
    case FS_ACCESS_LOAD: return fs_access_is_programs(earlier) && !fs_access_writes(earlier);
    case FS_ACCESS_ATOMIC:
        return is_atomic(earlier) && have_same_elements(form, earlier->form) &&
               form.op == earlier->form.op && later->window == earlier->window;
    default:
        return form.kind == earlier->form.kind && form.is_unchecked >= earlier->form.is_unchecked;
    }
}

bool fs_access_repeats(const fs_access *one, const fs_access *other) {
    return one->site == other->site && one->window == other->window &&
           memcmp(&one->form, &other->form, sizeof one->form) == 0;
}
