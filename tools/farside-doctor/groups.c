#include "groups.h"

#include <stdlib.h>

// Numbers mostly come in order, so the search starts at the end.
void set_add(number_set *set, int number) {
    int place = set->count;
    while (place > 0 && set->numbers[place - 1] > number) place--;
    if (place > 0 && set->numbers[place - 1] == number) return;
    set->numbers = fs_reallocate(set->numbers, (size_t)set->count + 1, sizeof *set->numbers);
    for (int i = set->count++; i > place; i--) set->numbers[i] = set->numbers[i - 1];
    set->numbers[place] = number;
}

void set_free(number_set *set) {
    free(set->numbers);
    *set = (number_set){0};
}

fs_text set_format(const number_set *set, int most_ranges) {
    fs_text text = {0};
    int next = 0;
    for (int ranges = 0; ranges < most_ranges && next < set->count; ranges++) {
        int first = set->numbers[next++], last = first;
        while (next < set->count && set->numbers[next] == last + 1) last = set->numbers[next++];
        fs_text_add(&text, ", ", "%d", first);
        if (last > first) fs_text_add(&text, "-", "%d", last);
    }
    if (next < set->count) fs_text_add(&text, " ", "and %d more", set->count - next);
    return text;
}

void grouping_add(grouping *all, const char *key, int member) {
    int index = 0;
    while (index < all->count && strcmp(all->groups[index].key, key) != 0) index++;
    if (index == all->count) {
        all->groups = fs_reallocate(all->groups, (size_t)++all->count, sizeof *all->groups);
        all->groups[index] = (group){fs_duplicate(key)};
    }
    set_add(&all->groups[index].members, member);
}

const group *grouping_majority(const grouping *all) {
    int members = 0;
    FOR_EACH_GROUP (each, all) members += each->members.count;
    FOR_EACH_GROUP (each, all)
        if (2 * each->members.count > members) return each;
    return NULL;
}

void grouping_free(grouping *all) {
    for (int i = 0; i < all->count; i++) {
        free(all->groups[i].key);
        set_free(&all->groups[i].members);
    }
    free(all->groups);
    *all = (grouping){0};
}
