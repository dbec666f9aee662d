// The report that FARSIDE_REPORT asks for.
#ifndef FS_REPORT_REPORT_H
#define FS_REPORT_REPORT_H

// Local. Call it before any window exists.
void fs_report_begin(void);
// Collective over the job, while its windows still exist. A file that cannot be written is a
// message, not a failure: the program's own work is done.
int fs_report_end(void);

#endif
