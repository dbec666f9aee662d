// MPICH's C++ bindings of MPI-2, whose callbacks reach the layer through proxies. It needs 2 ranks.
#include <cstdio>
#include <mpi.h>

static int raised, deleted;

static void multiply(const void *in, void *inout, int count, const MPI::Datatype &type) {
    for (int i = 0; type == MPI::INT && i < count; i++) ((int *)inout)[i] *= ((const int *)in)[i];
}

static void note_error(MPI::Comm &comm, int *code, ...) {
    if (comm.Get_size() == 2) raised = *code;
}

static int copy(const MPI::Comm &comm, int, void *, void *in, void *out, bool &keep) {
    *(int **)out = (int *)in + 1;
    keep = comm.Get_size() == 2;
    return MPI_SUCCESS;
}

static int note_deletion(MPI::Comm &, int, void *value, void *) {
    deleted = *(int *)value;
    return MPI_SUCCESS;
}

int main() {
    MPI::Init();
    int factor = MPI::COMM_WORLD.Get_rank() + 3, product, values[] = {1, 2};
    MPI::Op op;
    op.Init(multiply, true);
    MPI::COMM_WORLD.Allreduce(&factor, &product, 1, MPI::INT, op);
    op.Free();

    MPI::COMM_WORLD.Set_attr(MPI::Comm::Create_keyval(copy, note_deletion, 0), values);
    MPI::Intracomm comm = MPI::COMM_WORLD.Dup();
    comm.Set_errhandler(MPI::Comm::Create_errhandler(note_error));
    MPI_Send(values, 1, MPI_INT, 2, 0, comm);
    comm.Free();
    std::printf("product %d, deleted %d, rank error %d\n", product, deleted, raised == MPI_ERR_RANK);
    MPI::Finalize();
}
