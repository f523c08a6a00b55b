// The core gives back the address of the list that it was shown, perhaps long after. So each address at which a program
// has had a list keeps one copy for good.
#include <stdlib.h>

#include "library.h"

static struct iovec_copy* copies[64];

const struct iovec_copy* copy_iovecs(const ptl_md_t* md) {
  const ptl_md_iovec_t* pieces = md->start;
  const bool is_own =
      (uintptr_t)pieces >= weir_process->start && (uintptr_t)pieces <= weir_process->end - md->length * sizeof *pieces;
  if (md->length > PORTALS_IOVECS || (md->length != 0 && !is_own)) return NULL;
  struct iovec_copy** link = &copies[(uintptr_t)pieces / sizeof *pieces % (sizeof copies / sizeof copies[0])];
  while (*link != NULL && (*link)->original != pieces) link = &(*link)->next;
  if (*link == NULL && (*link = calloc(1, sizeof **link)) == NULL) return NULL;
  struct iovec_copy* copy = *link;
  copy->original = md->start;
  for (ptl_size_t i = 0; i < md->length; ++i)
    copy->pieces[i] = (ptl_md_iovec_t){(void*)(uintptr_t)physical(pieces[i].iov_base), pieces[i].iov_len};
  return copy;
}
