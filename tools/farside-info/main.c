// Prints what this build of Farside can do on this machine.
#include "core/text.h"
#include "mpi/env/runtime.h"

#if FS_HAVE_VERBS
#include "fabric/verbs/verbs.h"
#endif
#if FS_HAVE_OFI
#include "fabric/ofi/provider.h"
#endif

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void print_components(void) {
    puts("Components");
    for (const fs_framework *const *framework = fs_frameworks; *framework; framework++) {
        for (const fs_component *const *each = (*framework)->components; *each; each++) {
            int priority = fs_component_query(*each, NULL);
            printf("  %-9s %-12s", (*framework)->name, (*each)->name);
            if (priority == FS_CANNOT_RUN)
                printf("cannot run here: %s\n", fs_error_cause());
            else
                printf("priority %3d: %s\n", priority, (*each)->summary);
        }
    }
}

static void print_devices(void) {
    puts("\nRDMA devices");
#if FS_HAVE_VERBS
    fs_text ports = {0};
    printf("  %s\n", fs_verbs_describe(&ports) == MPI_SUCCESS ? ports.chars : fs_error_cause());
#else
    puts("  unknown: built without libibverbs");
#endif
}

static void print_provider(void) {
    puts("\nlibfabric");
#if FS_HAVE_OFI
    fs_text provider = {0};
    if (fs_ofi_describe(&provider) == MPI_SUCCESS)
        printf("  the component ofi would use %s\n", provider.chars);
    else
        printf("  %s\n", fs_error_cause());
#else
    puts("  unknown: built without libfabric");
#endif
}

static void print_settings(void) {
    puts("\nSettings");
    for (fs_setting_id id = 0; id < FS_SETTINGS; id++) {
        const fs_setting *setting = &fs_settings[id];
        printf("  %s=%s", setting->name, fs_setting_text(id));
        if (strcmp(fs_setting_text(id), setting->fallback) != 0)
            printf(" (default \"%s\")", setting->fallback);
        printf("\n      %s\n", setting->help);
    }
}

static int check_settings(void) {
    FS_TRY(fs_settings_load());
    fs_settings_warn();
    const fs_component *forced;
    for (const fs_framework *const *framework = fs_frameworks; *framework; framework++)
        FS_TRY(fs_select_forced(*framework, &forced));
    return MPI_SUCCESS;
}

int main(int argc, char **argv) {
    if (argc > 1) {
        bool asked = strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0;
        fputs("Usage: farside-info\nLists the components, RDMA devices, libfabric's provider and "
              "settings.\n",
              asked ? stdout : stderr);
        return asked ? EXIT_SUCCESS : 2;
    }
    if (check_settings() != MPI_SUCCESS) {
        fprintf(stderr, "farside-info: %s\n", fs_error_cause());
        return EXIT_FAILURE;
    }
    printf("Farside %s: MPI %d.%d, standard ABI %d.%d\n\n", FS_VERSION, MPI_VERSION, MPI_SUBVERSION,
           MPI_ABI_VERSION, MPI_ABI_SUBVERSION);
    print_components();
    print_devices();
    print_provider();
    print_settings();
    return EXIT_SUCCESS;
}
