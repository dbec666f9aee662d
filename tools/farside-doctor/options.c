#include "options.h"

#include "core/settings.h"

#include <getopt.h>
#include <stdlib.h>

doctor_options options = {.timeout_s = 10, .slow_factor = 4, .least_memlock = 256 * FS_MIB};

const char options_usage[] =
    "Usage: mpiexec -n RANKS farside-doctor [OPTION...]\n"
    "Checks the job's nodes and the links between them, and says what is wrong.\n"
    "\n"
    "  --json               print the report as JSON\n"
    "  --timeout SECONDS    take a link for dead after this long without an answer (default 10)\n"
    "  --slow-factor F      call a link slow if it takes F times as long as the median link\n"
    "                       (default 4), and compare speeds even if ranks share cores\n"
    "  --min-memlock KIB    the lowest limit on locked memory to accept (default 262144)\n"
    "  -h, --help           print this text\n"
    "\n"
    "The exit status is 0 if all is well, 1 if there are findings, and 2 after bad usage.\n";

enum { HELP = 'h', JSON = 256, TIMEOUT, SLOW_FACTOR, MIN_MEMLOCK };

static bool parse_real(const char *option, double least, double most, double *out,
                       fs_text *mistake) {
    char *end;
    *out = strtod(optarg, &end);
    if (end != optarg && !*end && *out >= least && *out <= most) return true;
    fs_text_add(mistake, "", "%s takes a number from %g to %g, not \"%s\"", option, least, most,
                optarg);
    return false;
}

static bool parse_memlock(fs_text *mistake) {
    size_t kib;
    if (!fs_parse_number(optarg, &kib) || kib > UINT64_MAX / FS_KIB) {
        fs_text_add(mistake, "", "--min-memlock takes a whole number of KiB, not \"%s\"", optarg);
        return false;
    }
    options.least_memlock = kib * FS_KIB;
    return true;
}

static bool take_option(int code, const char *word, fs_text *mistake) {
    switch (code) {
    case HELP: options.help = true; return true;
    case JSON: options.json = true; return true;
    case TIMEOUT: return parse_real("--timeout", 0.1, 86400, &options.timeout_s, mistake);
    case SLOW_FACTOR:
        options.has_slow_factor = true;
        return parse_real("--slow-factor", 1, 1000, &options.slow_factor, mistake);
    case MIN_MEMLOCK: return parse_memlock(mistake);
    case ':': fs_text_add(mistake, "", "%s needs a value", word); return false;
    default: fs_text_add(mistake, "", "%s is not an option", word); return false;
    }
}

bool options_parse(int argc, char **argv, fs_text *mistake) {
    static const struct option known[] = {{"help", no_argument, NULL, HELP},
                                          {"json", no_argument, NULL, JSON},
                                          {"timeout", required_argument, NULL, TIMEOUT},
                                          {"slow-factor", required_argument, NULL, SLOW_FACTOR},
                                          {"min-memlock", required_argument, NULL, MIN_MEMLOCK},
                                          {0}};
    while (optind < argc) {
        const char *word = argv[optind];
        if (!take_option(getopt_long(argc, argv, "+:h", known, NULL), word, mistake)) return false;
    }
    return true;
}
