// When the report is made, and where it goes.
#include "report/report.h"

#include "boot/boot.h"
#include "comm/coll.h"
#include "core/log.h"
#include "core/settings.h"
#include "report/summary.h"

#include <limits.h>
#include <strings.h>
#include <unistd.h>

enum { MOST_ROWS = 512 };

static uint64_t began_ns;
static char first_folder[PATH_MAX]; // the program may leave it; empty if it has no name

static const char *asked_path(void) { return fs_setting_text(FS_SETTING_REPORT); }

void fs_report_begin(void) {
    if (!*asked_path()) return;
    fs_osc_hold_counting();
    if (began_ns) return; // sessions can start MPI again, and the counts go on
    if (!getcwd(first_folder, sizeof first_folder)) *first_folder = '\0';
    began_ns = fs_now_ns();
}

static bool has_suffix(const char *path, const char *suffix) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, suffix) == 0;
}

// The path as it was given if it has this suffix, and otherwise its sibling that does.
static bool path_with(const char *suffix, char path[PATH_MAX]) {
    const char *asked = asked_path();
    bool is_relative = *asked != '/' && *first_folder;
    bool is_ours = has_suffix(asked, ".html") || has_suffix(asked, ".json");
    size_t stem = strlen(asked) - (is_ours ? strlen(suffix) : 0);
    return snprintf(path, PATH_MAX, "%s%s%.*s%s%s", is_relative ? first_folder : "",
                    is_relative ? "/" : "", (int)stem, asked,
                    stem > 0 && asked[stem - 1] == '/' ? "report" : "",
                    has_suffix(asked, suffix) ? asked + stem : suffix) < PATH_MAX;
}

static void write_file(const char *suffix, void (*write_to)(FILE *, const fs_summary *),
                       const fs_summary *summary) {
    char path[PATH_MAX];
    if (!path_with(suffix, path)) {
        fs_log("report", "cannot write the %s file: FARSIDE_REPORT is too long a path", suffix);
        return;
    }
    FILE *file = fopen(path, "we");
    if (file) {
        write_to(file, summary);
        bool is_whole = !ferror(file);
        if (fclose(file) == 0 && is_whole) {
            fs_verbose("report", "wrote %s", path);
            return;
        }
    }
    fs_log("report", "cannot write %s, which FARSIDE_REPORT asks for: %m", path);
}

// Ranks whose settings differ would wait for each other's summaries for ever.
static int agree(int rows, bool *is_unanimous) {
    int least[] = {rows, -rows};
    FS_TRY(fs_coll_allreduce_basic(fs_comm_world(), least, 2, FS_TYPE(MPI_INT), FS_OP_MIN));
    *is_unanimous = least[0] == -least[1];
    if (!*is_unanimous && fs_job.rank == 0)
        fs_log("report", "there is no report, since FARSIDE_REPORT is not set on every rank, or "
                         "FARSIDE_REPORT_ROWS differs among them");
    return MPI_SUCCESS;
}

static int gather_and_write(fs_summary *summary, int rows) {
    bool is_unanimous;
    FS_TRY(agree(rows, &is_unanimous));
    if (!is_unanimous) return MPI_SUCCESS;
    FS_TRY(fs_summary_gather(summary));
    if (fs_job.rank != 0) return MPI_SUCCESS;
    write_file(".html", fs_report_write_page, summary);
    write_file(".json", fs_report_write_json, summary);
    return MPI_SUCCESS;
}

int fs_report_end(void) {
    if (!*asked_path()) return agree(0, &(bool){false});
    int rows = FS_MIN(FS_MAX(fs_setting_number(FS_SETTING_REPORT_ROWS), 1), MOST_ROWS);
    fs_osc_release_counting();
    fs_summary *summary = fs_summary_create(rows, fs_now_ns() - began_ns);
    int status = gather_and_write(summary, rows);
    fs_summary_destroy(summary);
    return status;
}
