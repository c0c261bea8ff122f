/* Apart from progress.go, as a file that exports to C may define nothing in C. */
#include "_cgo_export.h"

static void report(const pw_progress* progress, void* payload) {
  poolwrightReport((pw_progress*)progress, (uintptr_t)payload);
}

pw_control* new_control(uintptr_t handle) { return pw_control_new(report, (void*)handle); }
