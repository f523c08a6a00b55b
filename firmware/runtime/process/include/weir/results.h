// How a process adds to result.json.
#pragma once

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// The measured region runs from the first begin of any rank to the last end.
void weir_measure_begin(void);
void weir_measure_end(void);

// Each adds to a metric, so that of several ranks is their sum.
void weir_metric(const char* name, int64_t amount);
void weir_metric_real(const char* name, double amount);

#ifdef __cplusplus
}
#endif
