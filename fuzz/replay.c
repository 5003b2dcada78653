/* Stands in for libFuzzer: gives each named file to the target, and says which one it is at. */
#include "stage.h"
#include "targets.h"

#include <stdio.h>
#include <sys/time.h>

enum { HANG_CPU_SECONDS = 20 };

int main(int count, char **paths)
{
    for (int i = 1; i < count; i++) {
        fprintf(stderr, "Running: %s\n", paths[i]);
        setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = HANG_CPU_SECONDS}, NULL);
        g_autoptr(GString) input = stage_read(paths[i]);
        LLVMFuzzerTestOneInput((const uint8_t *)input->str, input->len);
    }
    return 0;
}
