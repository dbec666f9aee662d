// Groups against plain lists, through random sequences of constructors.
#include "comm/group.h"

#include "unit.h"

enum { WORLD = 24, POOL = 8 };

typedef struct {
    fs_group *group;
    int size, members[WORLD];
} model;

static uint64_t seed;

static int below(int limit) { return (int)(test_random(&seed) % (uint64_t)limit); }

static int place_of(const model *list, int member) {
    for (int at = 0; at < list->size; at++)
        if (list->members[at] == member) return at;
    return MPI_UNDEFINED;
}

static void append_if(model *to, const model *from, const model *filter, bool inside) {
    for (int at = 0; at < from->size; at++)
        if ((place_of(filter, from->members[at]) != MPI_UNDEFINED) == inside)
            to->members[to->size++] = from->members[at];
}

static model random_range(void) {
    int first = below(WORLD), stride = (1 + below(3)) * (below(2) ? 1 : -1);
    model made = {0};
    for (int member = first; member >= 0 && member < WORLD; member += stride)
        made.members[made.size++] = member;
    made.group = fs_group_range(first, stride, made.size);
    return made;
}

static model random_subset(const model *from, bool include) {
    int order[WORLD] = {0};
    for (int i = 0; i < from->size; i++) {
        int other = below(i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    model chosen = {.size = below(from->size + 1)}, rest = {0};
    for (int i = 0; i < chosen.size; i++) chosen.members[i] = from->members[order[i]];
    if (include) {
        chosen.group = fs_group_include(from->group, order, chosen.size);
        return chosen;
    }
    append_if(&rest, from, &chosen, false);
    rest.group = fs_group_exclude(from->group, order, chosen.size);
    return rest;
}

static model random_group(const model *a, const model *b) {
    model made = {0};
    switch (below(7)) {
    case 0: return random_range();
    case 1: return random_subset(a, true);
    case 2: return random_subset(a, false);
    case 3:
        made = *a;
        append_if(&made, b, a, false);
        made.group = fs_group_union(a->group, b->group);
        return made;
    case 4:
        append_if(&made, a, b, true);
        made.group = fs_group_intersection(a->group, b->group);
        return made;
    case 5:
        append_if(&made, a, b, false);
        made.group = fs_group_difference(a->group, b->group);
        return made;
    default:
        for (int at = a->size - 1; at >= 0; at -= 2) made.members[made.size++] = a->members[at];
        made.group = fs_group_slice(a->group, a->size - 1, -2, made.size);
        return made;
    }
}

static int expected_comparison(const model *a, const model *b) {
    model shared = {0};
    append_if(&shared, a, b, true);
    if (a->size != b->size || shared.size != a->size) return MPI_UNEQUAL;
    return memcmp(a->members, b->members, (size_t)a->size * sizeof(int)) ? MPI_SIMILAR : MPI_IDENT;
}

static void groups_agree_with_lists(FS_UNUSED void **state) {
    seed = (uint64_t)test_setting("SEED", 1);
    model pool[POOL];
    for (int i = 0; i < POOL; i++) pool[i] = random_range();
    for (long round = test_setting("ROUNDS", 20000); round > 0; round--) {
        model *old = &pool[below(POOL)], made = random_group(old, &pool[below(POOL)]);
        assert_int_equal(made.group->size, made.size);
        assert_int_equal(made.group->rank, place_of(&made, 0));
        for (int at = 0; at < made.size; at++)
            assert_int_equal(fs_group_world_rank(made.group, at), made.members[at]);
        for (int member = 0; member < WORLD; member++)
            assert_int_equal(fs_group_rank_of(made.group, member), place_of(&made, member));
        assert_int_equal(fs_group_compare(made.group, old->group), expected_comparison(&made, old));
        fs_group_release(old->group);
        *old = made;
    }
    for (int i = 0; i < POOL; i++) fs_group_release(pool[i].group);
}

static void ranges_store_no_list(FS_UNUSED void **state) {
    fs_group *all = fs_group_range(0, 1, 1 << 23), *odd = fs_group_slice(all, 1, 2, 1 << 22);
    fs_group *few = fs_group_include(odd, (int[]){9, 6, 3}, 3);
    assert_null(odd->members);
    assert_null(few->members);
    assert_int_equal(fs_group_rank_of(few, 7), 2);
    fs_group_release(all);
    fs_group_release(odd);
    fs_group_release(few);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(groups_agree_with_lists),
                                       cmocka_unit_test(ranges_store_no_list)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
