/* vkrmv doctor: runs the checks of cli/doctor/, and counts their problems. */
#include <stdio.h>

#include "cli/commands/commands.h"
#include "cli/doctor/checks.h"
#include "cli/doctor/diagnosis.h"

static int doctor(const struct arguments *arguments)
{
    check_layers();
    check_environment();
    check_settings();
    check_queues();

    unsigned problems = diagnosis_problems();
    if (!problems) {
        puts("\nNo problems. Next: vkrmv run -- COMMAND");
        return STATUS_OK;
    }
    printf("\n%u problem%s.\n", problems, problems == 1 ? "" : "s");
    return STATUS_NO_VERDICT;
}

const struct command doctor_command = {
    .name = "doctor",
    .operands = "",
    .summary = "Say whether the layer loads, and what to do if it does not",
    .details = "Runs a minimal Vulkan program, as 64-bit and as 32-bit, in each way of switching\n"
               "the layer on, and captures it on every GPU. Then lists the settings that apply\n"
               "to a program started from this folder and environment, with their sources.\n"
               "\n"
               "The exit status is 2 if there is a problem. Notes do not count as problems.\n",
    .run = doctor,
};
