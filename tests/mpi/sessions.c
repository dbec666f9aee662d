// ranks: 1 3
// routes: default tcp double-mixed ofi-tcp ofi-cxi
// MPI sessions work before, during and after the world model.
#include "check.h"

static MPI_Session open_session(void) {
    MPI_Session session;
    CHECK_EQUAL(MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session), MPI_SUCCESS);
    return session;
}

static void sum_over(MPI_Session session, const char *pset) {
    MPI_Group group;
    MPI_Comm comm;
    MPI_Info info;
    char size[16];
    int found, members = 1;
    CHECK_EQUAL(MPI_Group_from_session_pset(session, pset, &group), MPI_SUCCESS);
    MPI_Comm_create_from_group(group, "test", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Allreduce(MPI_IN_PLACE, &members, 1, MPI_INT, MPI_SUM, comm);
    MPI_Session_get_pset_info(session, pset, &info);
    MPI_Info_get_string(info, "mpi_size", &(int){sizeof size}, size, &found);
    CHECK(found);
    CHECK_EQUAL(members, strtol(size, NULL, 10));
    MPI_Info_free(&info);
    MPI_Comm_free(&comm);
    MPI_Group_free(&group);
}

static void use_and_close(MPI_Session session) {
    int psets;
    MPI_Group group;
    MPI_Session_get_num_psets(session, MPI_INFO_NULL, &psets);
    CHECK_EQUAL(psets, 2);
    for (int i = 0; i < psets; i++) {
        char name[MPI_MAX_PSET_NAME_LEN];
        MPI_Session_get_nth_pset(session, MPI_INFO_NULL, i, &(int){sizeof name}, name);
        sum_over(session, name);
    }
    CHECK_ERROR(MPI_Group_from_session_pset(session, "mpi://NONE", &group), MPI_ERR_ARG);
    CHECK_EQUAL(MPI_Session_finalize(&session), MPI_SUCCESS);
    CHECK(session == MPI_SESSION_NULL);
}

int main(void) {
    CHECK_ERROR(MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, NULL), MPI_ERR_ARG);
    use_and_close(open_session());
    test_start();
    use_and_close(open_session());
    MPI_Session survivor = open_session();
    int status = test_finish();
    use_and_close(survivor);
    use_and_close(open_session());
    return status;
}
