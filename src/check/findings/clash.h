// The words for two accesses that must not meet.
#ifndef FS_CHECK_FINDINGS_CLASH_H
#define FS_CHECK_FINDINGS_CLASH_H

#include "check/memory/history.h"

void fs_report_clash(const fs_access *later, const fs_clash *clash);
// Whether an access has been found to meet the origin buffer of an operation at the site.
bool fs_site_has_clashed_at_origin(const fs_site *site);

// An assertion at one site that what happened at another contradicts. `claim` ends the sentence
// "... at FILE:LINE asserts", and `deed` the sentence "... but ... at FILE:LINE".
void fs_report_false_assertion(uint64_t window, const fs_site *asserter, const char *claim,
                               const fs_site *other, const char *deed);

#endif
