// The outer syntax of an MPEG-1 or MPEG-2 video elementary stream: units that each begin with 00 00 01 and a code.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Receives the next bytes of the output, which are valid only during the call.
typedef void mpeg_emit(void* context, const uint8_t* bytes, size_t count);

enum start_code {
  code_picture = 0x00,
  code_last_slice = 0xaf,
  code_user_data = 0xb2,
  code_sequence = 0xb3,
  code_extension = 0xb5,
  code_sequence_end = 0xb7,
  code_group = 0xb8,
  code_first_system = 0xb9,
};

enum extension_id { extension_sequence = 1, extension_matrices = 3, extension_scalable = 5, extension_coding = 8 };
enum picture_type { picture_i = 1, picture_p = 2 };
enum { kFramePicture = 3, kPrefixBytes = 3 };

struct prefix_scanner {
  uint8_t zeros;  // at the end of the bytes scanned so far, up to 2
};

// Returns the place just after the next 00 00 01, which may have begun in an earlier piece, or NULL.
const uint8_t* scan_for_prefix(struct prefix_scanner* scanner, const uint8_t* at, const uint8_t* end);
