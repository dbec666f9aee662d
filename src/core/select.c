#include "core/select.h"

#include "core/log.h"
#include "core/text.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

enum { REASON_BYTES = 256 };

// One run of the selector. A candidate whose priority is FS_CANNOT_RUN has a reason.
typedef struct {
    const fs_framework *framework;
    const fs_selection *selection;
    size_t count;
    int priorities[FS_MAX_COMPONENTS];
    char reasons[FS_MAX_COMPONENTS][REASON_BYTES];
} selector_run;

enum { NOBODY = -1 };

static void (*failed_start_observer)(const fs_component *component);

void fs_on_failed_start(void (*observer)(const fs_component *component)) {
    failed_start_observer = observer;
}

static size_t count_components(const fs_framework *framework) {
    size_t count = 0;
    while (count < FS_MAX_COMPONENTS && framework->components[count]) count++;
    return count;
}

static int index_named(const fs_framework *framework, const char *name) {
    for (size_t i = 0; name && i < count_components(framework); i++)
        if (fs_text_matches(name, framework->components[i]->name)) return (int)i;
    return NOBODY;
}

static fs_text names_of(const fs_framework *framework) {
    fs_text names = {0};
    for (size_t i = 0; i < count_components(framework); i++)
        fs_text_add(&names, ", ", "%s", framework->components[i]->name);
    return names;
}

int fs_select_forced(const fs_framework *framework, const fs_component **out) {
    const char *name = fs_setting_text(framework->setting);
    int index = index_named(framework, name);
    if (*name && index == NOBODY) {
        fs_text names = names_of(framework);
        return fs_error(MPI_ERR_ARG, "%s is \"%s\"; the choices are %s",
                        fs_settings[framework->setting].name, name, names.chars);
    }
    *out = *name ? framework->components[index] : NULL;
    return MPI_SUCCESS;
}

int fs_component_query(const fs_component *component, const void *subject) {
    return component->query ? component->query(subject) : fs_decline("%s", component->summary);
}

static void strike(selector_run *run, size_t index, const char *reason) {
    run->priorities[index] = FS_CANNOT_RUN;
    snprintf(run->reasons[index], sizeof run->reasons[index], "%s", reason);
}

static int agree(const selector_run *run, int *values, size_t count) {
    const fs_selection *selection = run->selection;
    return selection->agree ? selection->agree(values, count, selection->subject) : MPI_SUCCESS;
}

// Rivals of a forced component are not asked: a query may load a library.
static int collect_bids(selector_run *run, const fs_component *forced) {
    const char *wish = run->selection->preferred;
    int preferred = index_named(run->framework, wish);
    if (wish && preferred == NOBODY) {
        fs_text names = names_of(run->framework);
        fs_verbose(run->framework->name, "\"%s\" was asked for; the choices are %s", wish,
                   names.chars);
    }
    for (size_t i = 0; i < run->count; i++) {
        const fs_component *component = run->framework->components[i];
        strike(run, i, forced && forced != component ? "another is forced" : "not on every rank");
        if (forced && forced != component) continue;
        int priority = fs_component_query(component, run->selection->subject);
        if (priority == FS_CANNOT_RUN)
            strike(run, i, fs_error_cause());
        else
            run->priorities[i] = (int)i == preferred ? FS_PRIORITY_ASKED_FOR : priority;
    }
    return agree(run, run->priorities, run->count);
}

static int highest_bidder(const selector_run *run) {
    int best = NOBODY;
    for (int i = 0; i < (int)run->count; i++)
        if (run->priorities[i] > (best == NOBODY ? FS_CANNOT_RUN : run->priorities[best])) best = i;
    return best;
}

// Every rank learns one failed rank's reason, since any of them may be the one to report it. The
// others offer the largest value, so the minimum is that rank's text.
static int spread_reason(selector_run *run, size_t index, bool speaks) {
    int text[REASON_BYTES / sizeof(int)];
    for (size_t i = 0; i < FS_LENGTH(text); i++) text[i] = INT_MAX;
    if (speaks) memcpy(text, run->reasons[index], sizeof text);
    FS_TRY(agree(run, text, FS_LENGTH(text)));
    if (run->priorities[index] == FS_CANNOT_RUN) return MPI_SUCCESS;
    fs_error_describe(MPI_ERR_OTHER, "on another rank, %.*s", REASON_BYTES, (const char *)text);
    strike(run, index, fs_error_cause());
    return MPI_SUCCESS;
}

// Starts a candidate on every rank, or on none and strikes it out.
static int try_start(selector_run *run, size_t index) {
    enum { STARTED = INT_MAX };
    const fs_selection *selection = run->selection;
    const fs_component *component = run->framework->components[index];
    if (!selection->start) return MPI_SUCCESS;
    int lot = STARTED; // ranks that fail draw lots for which of them gives the reason
    if (selection->start(component, selection->subject) != MPI_SUCCESS) {
        strike(run, index, fs_error_cause());
        if (failed_start_observer) failed_start_observer(component);
        fs_random_bytes(&lot, sizeof lot);
        lot /= 2;
    }
    int lowest = lot, status = agree(run, &lowest, 1);
    if (status == MPI_SUCCESS && lowest == STARTED) return MPI_SUCCESS;
    if (lot == STARTED && selection->stop) selection->stop(component, selection->subject);
    return status == MPI_SUCCESS ? spread_reason(run, index, lot == lowest) : status;
}

static void report(const selector_run *run, size_t winner) {
    const fs_framework *framework = run->framework;
    fs_verbose(framework->name, "selected %s (priority %d)", framework->components[winner]->name,
               run->priorities[winner]);
    for (size_t i = 0; i < run->count; i++) {
        const char *name = framework->components[i]->name;
        if (run->priorities[i] == FS_CANNOT_RUN)
            fs_verbose(framework->name, "not %s: %s", name, run->reasons[i]);
        else if (i != winner)
            fs_verbose(framework->name, "not %s: its priority is %d", name, run->priorities[i]);
    }
}

static int refuse(const selector_run *run, const fs_component *forced) {
    fs_text reasons = {0};
    for (size_t i = 0; i < run->count; i++) {
        const fs_component *component = run->framework->components[i];
        if (forced && component == forced)
            return fs_error(MPI_ERR_OTHER, "%s forces %s, which cannot run: %s",
                            fs_settings[run->framework->setting].name, forced->name,
                            run->reasons[i]);
        fs_text_add(&reasons, "; ", "%s: %s", component->name, run->reasons[i]);
    }
    return fs_error(MPI_ERR_OTHER, "no %s component can run (%s)", run->framework->name,
                    reasons.chars);
}

int fs_select(const fs_framework *framework, const fs_selection *selection,
              const fs_component **out) {
    selector_run run = {framework, selection, .count = count_components(framework)};
    const fs_component *forced = NULL;
    if (!selection->unforced) FS_TRY(fs_select_forced(framework, &forced));
    FS_TRY(collect_bids(&run, forced));
    for (int best; (best = highest_bidder(&run)) != NOBODY;) {
        FS_TRY(try_start(&run, (size_t)best));
        if (run.priorities[best] == FS_CANNOT_RUN) continue;
        report(&run, (size_t)best);
        *out = framework->components[best];
        return MPI_SUCCESS;
    }
    return refuse(&run, forced);
}
