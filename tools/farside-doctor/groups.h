// Sorting nodes or ranks into groups of which the same can be said.
#ifndef DOCTOR_GROUPS_H
#define DOCTOR_GROUPS_H

#include "core/text.h"

// Numbers in ascending order. A zeroed one is empty.
typedef struct {
    int *numbers;
    int count;
} number_set;

// Adding a number again changes nothing.
void set_add(number_set *set, int number);
void set_free(number_set *set);
// As in "0-3, 8". After `most_ranges` it says how many more numbers there are.
fs_text set_format(const number_set *set, int most_ranges);

typedef struct {
    char *key;
    number_set members;
} group;

// In the order in which their keys first came. A zeroed one is empty.
typedef struct {
    group *groups;
    int count;
} grouping;

#define FOR_EACH_GROUP(each, all)                                                                  \
    for (const group *each = (all)->groups; (each) && (each) < (all)->groups + (all)->count;       \
         (each)++)

void grouping_add(grouping *all, const char *key, int member);
// The group that is larger than all others together, or NULL.
const group *grouping_majority(const grouping *all);
void grouping_free(grouping *all);

#endif
