#include "rows.h"

#include <stdlib.h>

#include "node.h"

static void grow(const struct node* owner, struct rows* rows, uint32_t width) {
  const uint32_t capacity = rows->capacity == 0 ? 2 : 2 * rows->capacity;
  char* data = node_allocate(owner, (uint64_t)capacity * width);
  for (uint32_t i = 0; i < rows->count; i++) copy_words(data + i * width, row_at(rows, i), width);
  free(rows->data);
  *rows = (struct rows){.data = data, .width = width, .capacity = capacity, .count = rows->count};
}

void* insert_row(const struct node* owner, struct rows* rows, uint32_t width, uint32_t index, int64_t key) {
  if (rows->count == rows->capacity) grow(owner, rows, width);
  for (uint32_t i = rows->count++; i > index; i--) copy_words(row_at(rows, i), row_at(rows, i - 1), width);
  int64_t* row = row_at(rows, index);
  *row = key;
  return row;
}

void* insert_sorted_row(const struct node* owner, struct rows* rows, uint32_t width, int64_t key) {
  uint32_t index = rows->count;
  while (index != 0 && key_at(rows, index - 1) > key) index--;
  return insert_row(owner, rows, width, index, key);
}
