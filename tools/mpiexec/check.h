// --check: running programs under the race checker.
#ifndef MPIEXEC_CHECK_H
#define MPIEXEC_CHECK_H

// Gives each program that is to be checked the hooks through which the checker sees its threads.
void check_preload_hooks(void);

#endif
