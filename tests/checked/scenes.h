// Programs for the race checker are lists of scenes, each with one mistake. They run all of them,
// either as they are or, given the argument "mended", with each mistake put right. The two lines
// that a scene's finding must name end with the same mark: @name, or @name? for a warning.
#ifndef FS_TESTS_SCENES_H
#define FS_TESTS_SCENES_H

#include "../mpi/check.h"

enum { WORDS = 4096 };

static bool mended;
static MPI_Win win; // a scene's own, of WORDS ints
static int *mine;
__attribute__((unused)) static int one = 1, got;

#define PUT(target, word) MPI_Put(&one, 1, MPI_INT, target, word, 1, MPI_INT, win)
#define GET(target, word) MPI_Get(&got, 1, MPI_INT, target, word, 1, MPI_INT, win)
#define SEND(to) MPI_Send(NULL, 0, MPI_INT, to, 0, MPI_COMM_WORLD)
#define RECEIVE(from) MPI_Recv(NULL, 0, MPI_INT, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)

typedef struct {
    void (*play)(void);
    bool is_in_lock_all;
} scene;

static inline int play(const scene *scenes, size_t count, const char *argument) {
    mended = argument && strcmp(argument, "mended") == 0;
    for (size_t i = 0; i < count; i++) {
        MPI_Win_allocate(WORDS * sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &mine,
                         &win);
        MPI_Win_set_name(win, "stage");
        memset(mine, 0, WORDS * sizeof(int));
        MPI_Barrier(MPI_COMM_WORLD);
        if (scenes[i].is_in_lock_all) MPI_Win_lock_all(0, win);
        scenes[i].play();
        if (scenes[i].is_in_lock_all) MPI_Win_unlock_all(win);
        MPI_Win_free(&win);
    }
    return test_finish();
}

#endif
