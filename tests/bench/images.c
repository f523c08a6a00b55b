// Codes a picture as JPEG and as PNG, and decodes both, with the stb libraries from Debian's libstb-dev.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef __clang_analyzer__
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#endif
#define STBI_NO_STDIO
#define STBI_NO_THREAD_LOCALS
#include <stb_image.h>
#include <stb_image_write.h>

#ifndef SCALE
#define SCALE 10
#endif

enum { SIDE = 160, COLOURS = 3, BYTES = SIDE * SIDE * COLOURS, QUALITY = 85 };

static uint8_t picture[BYTES];
static uint8_t file[2 * BYTES];
static int file_bytes;

static void append(void* context, void* data, int bytes) {
  (void)context;
  memcpy(&file[file_bytes], data, (size_t)bytes);
  file_bytes += bytes;
}

static uint32_t decode(uint32_t sum) {
  int width = 0;
  int height = 0;
  int colours = 0;
  uint8_t* pixels = stbi_load_from_memory(file, file_bytes, &width, &height, &colours, COLOURS);
  if (pixels == NULL) abort();
  for (int i = 0; i < BYTES; i++) sum = sum * 31 + pixels[i];
  stbi_image_free(pixels);
  file_bytes = 0;
  return sum;
}

int main(void) {
  uint32_t state = 1;
  uint32_t sum = 0;
  for (int round = 0; round < SCALE; round++) {
    for (int i = 0; i < BYTES; i++) {
      state = state * 1664525 + 1013904223;
      const int x = i / COLOURS % SIDE;
      const int y = i / COLOURS / SIDE;
      picture[i] = (uint8_t)((x * x + y * (y + round)) / 64 * (i % COLOURS + 1) + (int)(state >> 30));
    }
    stbi_write_jpg_to_func(append, NULL, SIDE, SIDE, COLOURS, picture, QUALITY);
    sum = decode(sum);
    stbi_write_png_to_func(append, NULL, SIDE, SIDE, COLOURS, picture, SIDE * COLOURS);
    sum = decode(sum);
  }
  printf("images %08lx\n", (unsigned long)sum);
  return 0;
}
