// The send unit and the DMA engine read only from the data buffers.
#pragma once

#include <string.h>

#include <weir/handler.h>

static inline bool in_data_buffer(const void* data) {
  return (uintptr_t)data - WEIR_ARGS_BASE < WEIR_STREAM_END - WEIR_ARGS_BASE;
}

static inline const void* in_data_buffer_or_copied(const void* data, uint32_t length) {
  return length == 0 || in_data_buffer(data) ? data : memcpy((void*)WEIR_SEND_BASE, data, length);
}
