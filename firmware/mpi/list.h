// Doubly linked lists, whose nodes lie within their items. A list that is all zero is empty.
#pragma once

#include <stddef.h>
#include <stdint.h>

struct node {
  struct node* next;
  struct node* previous;
};

struct list {
  struct node* first;
  struct node* last;
};

// The item that has this node as its `member`; null for a null node.
#define ITEM_OF(node, type, member) ((type*)item_before(node, offsetof(type, member)))

static inline void* item_before(struct node* node, size_t offset) { return node ? (char*)node - offset : NULL; }

// At the front if `previous` is null.
static inline void list_insert(struct list* list, struct node* previous, struct node* node) {
  struct node** link = previous ? &previous->next : &list->first;
  *node = (struct node){*link, previous};
  *(*link ? &(*link)->previous : &list->last) = node;
  *link = node;
}

static inline void list_append(struct list* list, struct node* node) { list_insert(list, list->last, node); }

static inline void list_remove(struct list* list, const struct node* node) {
  *(node->previous ? &node->previous->next : &list->first) = node->next;
  *(node->next ? &node->next->previous : &list->last) = node->previous;
}

// Null if the list is empty.
static inline struct node* list_take_first(struct list* list) {
  struct node* first = list->first;
  if (first == NULL) return NULL;
  list->first = first->next;
  *(first->next ? &first->next->previous : &list->last) = NULL;
  return first;
}
