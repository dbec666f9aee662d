// What every unit test includes.
#ifndef FS_TESTS_UNIT_H
#define FS_TESTS_UNIT_H

#include "../mpi/check.h"

#include <setjmp.h>
#include <stddef.h>

#include <cmocka.h>

#endif
