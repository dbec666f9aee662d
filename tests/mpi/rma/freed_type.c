// One thread may free a datatype while another's operation with it waits for its target's post.
// ranks: 2
// routes: default tcp
#include "windows.h"

#include <pthread.h>

static MPI_Datatype every_other;

// The put is waiting long before the delay ends.
static void *free_type_and_ask_for_post(void *argument) {
    usleep(300000);
    MPI_Type_free(&(MPI_Datatype){every_other});
    MPI_Send(NULL, 0, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    return argument;
}

int main(void) {
    test_start_threads(MPI_THREAD_MULTIPLE);
    window w = window_open(ALLOCATED, 3 * sizeof(int));
    MPI_Group peer = group_of(1, &right);
    const int values[] = {5, 6}, *landed = (const int *)w.base;
    if (rank == 0) {
        pthread_t other;
        MPI_Type_vector(2, 1, 2, MPI_INT, &every_other);
        MPI_Type_commit(&every_other);
        MPI_Win_start(peer, 0, w.win);
        CHECK_EQUAL(pthread_create(&other, NULL, free_type_and_ask_for_post, NULL), 0);
        CHECK_EQUAL(MPI_Put(values, 2, MPI_INT, 1, 0, 1, every_other, w.win), MPI_SUCCESS);
        MPI_Win_complete(w.win);
        pthread_join(other, NULL);
    } else {
        MPI_Recv(NULL, 0, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Win_post(peer, 0, w.win);
        MPI_Win_wait(w.win);
        CHECK(landed[0] == 5 && landed[1] == 0 && landed[2] == 6);
    }
    MPI_Group_free(&peer);
    window_close(&w);
    return test_finish();
}
