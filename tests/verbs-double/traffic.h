// What a process has posted on its reliable connections. Tests find it by the name double_posted.
#ifndef FS_TESTS_VERBS_DOUBLE_TRAFFIC_H
#define FS_TESTS_VERBS_DOUBLE_TRAFFIC_H

#include <stdatomic.h>

enum { MAX_DEVICES = 4 };

typedef struct {
    atomic_long doorbells, requests, sends, atomics;
    atomic_long rdma_bytes[MAX_DEVICES];
} double_traffic;

#endif
