#include "options.h"

#include "../common/data.h"
#include "../common/job.h"
#include "../common/parse.h"

#include <ctype.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { KIB = 1 << 10, MIB = 1 << 20, LARGEST_SIZE = 1 << 30 };

command_line options = {
    .tests = ONLY(0),
    .flavors = ONLY(ALLOCATE) | ONLY(CREATE),
    .sync_modes = ONLY(FLUSH),
    .sizes = {8, 512, 32 * KIB, MIB},
    .size_count = 4,
    .block = 64,
    .threads = 2,
    .seconds = 0.05,
};

static const char usage[] =
    "Usage: mpiexec -n RANKS farside-bench [OPTION...]\n"
    "Times one-sided communication, for each combination of the choices. A LIST is names with\n"
    "commas between them, or \"all\".\n"
    "\n"
    "  -t, --tests LIST        default latency\n"
    "  -o, --operations LIST   default put,get, or what is usual for the test\n"
    "  -w, --windows LIST      default allocate,create\n"
    "  -y, --sync LIST         default flush\n"
    "  -s, --sizes SIZE,...    bytes, in multiples of 8; default 8,512,32K,1M.\n"
    "                          FIRST:LAST[:FACTOR] is a range, by default of doublings\n"
    "  --block SIZE            of the strided test's blocks, and of its gaps; default 64\n"
    "  --threads COUNT         in the threads test; default 2\n"
    "  --time MILLISECONDS     to measure each row for; default 50\n"
    "  --paths                 with Farside, also show how many operations between nodes the NIC\n"
    "                          did alone, how many needed the target, and the cache's hits\n"
    "  -f, --format FORMAT     table, csv or json; default table\n"
    "  -h, --help              print this text\n";

static const choice formats[FORMATS] = {[TABLE] = {"table"}, [CSV] = {"csv"}, [JSON] = {"json"}};

// ---- Names

#define TEST_AXIS AXIS("test", tests, test_count)
#define SYNC_AXIS AXIS("sync mode", sync_modes, SYNC_MODES)

static bool take_set(axis a, char *list, set *chosen) {
    *chosen = 0;
    for (char *name = strtok(list, ", \t"); name; name = strtok(NULL, ", \t")) {
        int index;
        if (is_name(name, "all"))
            *chosen = ALL(a.count);
        else if (take_choice(a, name, &index))
            *chosen |= ONLY(index);
        else
            return false;
    }
    return *chosen || complain("the list of %ss is empty", a.noun);
}

static bool take_format(char *name) {
    int index;
    if (!take_choice(AXIS("format", formats, FORMATS), trim(name), &index)) return false;
    options.format = (report_format)index;
    return true;
}

// ---- Sizes

// 0 if it is no unit. K, KB and KiB are all 1024.
static double unit_of(const char *text) {
    static const char prefixes[] = "kmg";
    const char *prefix = *text ? strchr(prefixes, tolower((unsigned char)*text)) : NULL;
    if (prefix) text += 1 + (strcasecmp(text + 1, "ib") == 0);
    if (*text && strcasecmp(text, "b") != 0) return 0;
    return prefix ? KIB << 10 * (prefix - prefixes) : 1;
}

static bool take_size(char *text, size_t *size) {
    char *unit;
    text = trim(text);
    double bytes = strtod(text, &unit);
    bytes *= unit_of(trim(unit));
    *size = bytes > 0 && bytes <= LARGEST_SIZE ? (size_t)bytes : 0;
    return (*size && (double)*size == bytes && *size % sizeof(word) == 0) ||
           complain("a size must be a multiple of 8 bytes from 8 to 1G, not \"%s\"", text);
}

// SIZE, or FIRST:LAST[:FACTOR].
static bool take_range(char *text) {
    size_t size, last;
    int factor = 2;
    if (!take_size(strsep(&text, ":"), &size)) return false;
    last = size;
    if (text && !take_size(strsep(&text, ":"), &last)) return false;
    if (text && !take_integer("a range's factor", text, 2, MIB, &factor)) return false;
    if (last < size) return complain("the range from %zu to %zu bytes is empty", size, last);
    for (; size <= last; size *= (size_t)factor) {
        if (options.size_count == MOST_SIZES) return complain("at most %d sizes fit", MOST_SIZES);
        options.sizes[options.size_count++] = size;
    }
    return true;
}

static bool take_sizes(char *list) {
    options.size_count = 0;
    for (char *range = strtok(list, ","); range; range = strtok(NULL, ","))
        if (!take_range(range)) return false;
    return options.size_count || complain("the list of sizes is empty");
}

// ---- Options

enum { BLOCK = 256, THREADS, TIME, PATHS };

static const struct option known[] = {
    {"tests", required_argument, NULL, 't'},
    {"operations", required_argument, NULL, 'o'},
    {"windows", required_argument, NULL, 'w'},
    {"sync", required_argument, NULL, 'y'},
    {"sizes", required_argument, NULL, 's'},
    {"block", required_argument, NULL, BLOCK},
    {"threads", required_argument, NULL, THREADS},
    {"time", required_argument, NULL, TIME},
    {"paths", no_argument, NULL, PATHS},
    {"format", required_argument, NULL, 'f'},
    {"help", no_argument, NULL, 'h'},
    {0},
};

static bool take_option(int option, const char *last_word) {
    switch (option) {
    case 't': return take_set(TEST_AXIS, optarg, &options.tests);
    case 'o': return take_set(OPERATION_AXIS, optarg, &options.operations);
    case 'w': return take_set(WINDOW_AXIS, optarg, &options.flavors);
    case 'y': return take_set(SYNC_AXIS, optarg, &options.sync_modes);
    case 's': return take_sizes(optarg);
    case 'f': return take_format(optarg);
    case BLOCK: return take_size(optarg, &options.block);
    case THREADS: return take_integer("--threads", optarg, 1, MOST_THREADS, &options.threads);
    case TIME: return take_time(optarg, &options.seconds);
    case PATHS: options.shows_paths = true; return true;
    case 'h': options.wants_help = true; return true;
    default: return complain_of_option(option, last_word);
    }
}

const char *options_parse(int count, char **words) {
    for (int option; (option = getopt_long(count, words, ":t:o:w:y:s:f:h", known, NULL)) != -1;)
        if (!take_option(option, words[optind - 1])) return mistake;
    if (optind == count) return NULL;
    complain("\"%s\" belongs to no option; write a list without spaces, or quote it",
             words[optind]);
    return mistake;
}

void options_print_help(void) {
    fputs(usage, stdout);
    print_choices("Tests, and what a round of each is", TEST_AXIS);
    print_choices("Operations", OPERATION_AXIS);
    print_choices("Windows", WINDOW_AXIS);
    print_choices("Sync modes, and what each adds to a round", SYNC_AXIS);
}
