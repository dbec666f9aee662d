// farside-bench-pattern checks and times the patterns on its command line. bench/cliffs.py draws
// them at random. It is standard MPI, so any MPI can build it:
//
//     mpicc -O2 bench/common/*.c bench/pattern/*.c -o farside-bench-pattern -pthread -lm
#include "../common/job.h"
#include "../common/measure.h"
#include "../common/parse.h"
#include "run.h"

#include <getopt.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

// Few and long, so that each sample includes the work that a library does only now and then.
enum { SAMPLES = 7 };
enum { LONGEST_LIMIT = 3600 };

const char program_name[] = "farside-bench-pattern";

static const char usage[] =
    "Usage: mpiexec -n RANKS farside-bench-pattern [OPTION...] PATTERN...\n"
    "Checks every byte that each pattern moves, and prints the time of an epoch. A PATTERN is\n"
    "KEY=VALUE pairs with commas between them, such as op=get,elements=512,target=vector:4:16.\n"
    "\n"
    "  --time MILLISECONDS   to measure each pattern for; default 4\n"
    "  --limit SECONDS       end the job if a pattern takes longer; default none\n"
    "  -h, --help            print this text\n";

static struct {
    double seconds;
    int limit;
    bool wants_help;
} options = {.seconds = 0.004};

enum { TIME = 256, LIMIT };

static bool take_option(int option, const char *last_word) {
    switch (option) {
    case TIME: return take_time(optarg, &options.seconds);
    case LIMIT: return take_integer("--limit", optarg, 1, LONGEST_LIMIT, &options.limit);
    case 'h': options.wants_help = true; return true;
    default: return complain_of_option(option, last_word);
    }
}

static bool take_options(int count, char **words) {
    static const struct option known[] = {{"time", required_argument, NULL, TIME},
                                          {"limit", required_argument, NULL, LIMIT},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    for (int option; (option = getopt_long(count, words, ":h", known, NULL)) != -1;)
        if (!take_option(option, words[optind - 1])) return false;
    return true;
}

// Each line leaves at once, so that whoever reads them knows in which pattern a job died.
static void print_row(const char *result, const char *text) {
    if (rank != 0) return;
    printf("%14s  %s\n", result, text);
    fflush(stdout);
}

static const double WARM_UP_SECONDS = 0.15;

// Launchers differ in the status that they pass on, so bench/cliffs.py looks for this message.
static void end_overrun(int signal_number) {
    (void)signal_number;
    static const char message[] = "farside-bench-pattern: over the time limit\n";
    ssize_t ignored = write(STDERR_FILENO, message, sizeof message - 1);
    (void)ignored;
    _exit(EXIT_FAILURE);
}

static int run_patterns(const pattern *patterns, char **texts, int count) {
    int status = EXIT_SUCCESS;
    measure_set_budget(options.seconds, SAMPLES);
    // Cores that were idle are slow at first, and a virtual machine's may share one of the host's.
    // That would count against the MPI that starts fastest.
    compute_for(WARM_UP_SECONDS);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = end_overrun}, NULL);
    print_row("us/epoch", "pattern");
    for (int i = 0; i < count; i++) {
        char result[32] = "wrong";
        double seconds;
        alarm((unsigned)options.limit);
        if (run_pattern(&patterns[i], &seconds))
            snprintf(result, sizeof result, "%.4f", seconds * 1e6);
        else
            status = EXIT_FAILURE;
        print_row(result, texts[i]);
    }
    alarm(0);
    return status;
}

// A mistake in any pattern is reported before the first one runs.
static int parse_and_run(char **texts, int count) {
    pattern *patterns = allocate((size_t)count, sizeof *patterns);
    bool is_valid = true;
    for (int i = 0; i < count && is_valid; i++)
        is_valid = pattern_parse(texts[i], &patterns[i]) || complain(" (in %s)", texts[i]);
    int status = is_valid ? run_patterns(patterns, texts, count) : job_refuse(mistake);
    for (int i = 0; i < count; i++) pattern_free(&patterns[i]);
    free(patterns);
    return status;
}

static int run(int count, char **words) {
    if (!take_options(count, words)) return job_refuse(mistake);
    if (options.wants_help) {
        if (rank != 0) return EXIT_SUCCESS;
        fputs(usage, stdout);
        pattern_print_help();
        return EXIT_SUCCESS;
    }
    if (optind == count) return job_refuse("no pattern is given; --help describes them");
    if (ranks < 2) return job_refuse("this needs two ranks or more: mpiexec -n 2 ...");
    return parse_and_run(words + optind, count - optind);
}

int main(int argc, char **argv) {
    job_start(false);
    int status = run(argc, argv);
    MPI_Finalize();
    return status;
}
