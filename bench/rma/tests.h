// The functions in the table of tests.
#ifndef BENCH_TESTS_H
#define BENCH_TESTS_H

#include "trial.h"

// transfers.c
bench_result run_latency(const bench_trial *trial);
bench_result run_bandwidth(const bench_trial *trial);
bench_result run_bidirectional(const bench_trial *trial);
bench_result run_rate(const bench_trial *trial);
bench_result run_busy(const bench_trial *trial);
bench_result run_strided(const bench_trial *trial);
bench_result run_threads(const bench_trial *trial);
bench_result run_contention(const bench_trial *trial);

// pingpong.c
#if __has_include(<mpi-ext.h>)
#include <mpi.h>

#include <mpi-ext.h>
#endif
#ifdef MPIX_WIN_NOTIFY_COUNTERS
bench_result run_pingpong_notify(const bench_trial *trial);
#define PINGPONG_NOTIFY .run = run_pingpong_notify
#else
#define PINGPONG_NOTIFY .obstacle = "this MPI has no notified access"
#endif
bench_result run_pingpong_flag(const bench_trial *trial);
bench_result run_pingpong_send(const bench_trial *trial);

bench_result run_gups(const bench_trial *trial);
bench_result run_halo(const bench_trial *trial);
bench_result run_creation(const bench_trial *trial);

#endif
