// MD5 on the switch: each CPU's stream is one chain.
#include <weir/handler.h>

#include "md5.h"
#include "protocol.h"

// How much of the file's first `bytes` belongs to a chain.
static uint32_t share_of(uint32_t bytes, uint32_t chain, uint32_t chains) {
  const uint32_t blocks = bytes / kChainBlockBytes;
  const uint32_t whole = (blocks + chains - 1 - chain) / chains * kChainBlockBytes;
  return blocks % chains == chain ? whole + bytes % kChainBlockBytes : whole;
}

WEIR_HANDLER(md5_chain, const struct md5_args* args) {
  const char* stream = weir_stream();
  const uint32_t chain = weir_cpu();
  struct md5 md5;
  md5_init(&md5);
  for (uint32_t at = 0, requested = 0;;) {
    requested += weir_min(args->request_bytes, args->file_bytes - requested);
    const uint32_t request_end = share_of(requested, chain, args->chains);
    for (uint32_t end = 0; at < request_end; at = end) {
      end = weir_min(weir_buffer_end(at), request_end);
      md5_feed(&md5, stream + at, end - at);
      weir_release(stream + end);
    }
    if (requested == args->file_bytes) break;
    weir_send(weir_source(), chain, NULL, 0);
  }
  const struct md5_digest digest = md5_finish(&md5);
  weir_send(weir_source(), chain, &digest, sizeof digest);
}
