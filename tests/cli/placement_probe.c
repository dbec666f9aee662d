// placement_probe [PLACEMENT]: allocates a window there, and uses it. With TEST_FORBID_BINDING=1
// it first gives up the right to bind memory, as if it ran in a container.
#include "../mpi/check.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

static void forbid_binding(void) {
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mbind, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {LENGTH(rules), rules};
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
}

int main(int argc, char **argv) {
    if (test_setting("TEST_FORBID_BINDING", 0)) forbid_binding();
    test_start();
    MPI_Info info;
    MPI_Info_create(&info);
    if (argc > 1) MPI_Info_set(info, "farside_placement", argv[1]);
    int *base;
    MPI_Win win;
    MPI_Win_allocate(sizeof *base, 1, info, MPI_COMM_WORLD, &base, &win);
    MPI_Win_fence(0, win);
    MPI_Put(&rank, 1, MPI_INT, right, 0, 1, MPI_INT, win);
    MPI_Win_fence(0, win);
    CHECK_EQUAL(*base, left);
    MPI_Win_free(&win);
    MPI_Info_free(&info);
    return test_finish();
}
