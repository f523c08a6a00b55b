// Blowfish on a team: its members take the packets in turn, and send the plaintext in order as one message.
#include <weir/handler.h>

#include "blowfish.h"

static struct blowfish cipher;

WEIR_HANDLER(blowfish_key, const uint8_t* key) {
  blowfish_set_key(&cipher, key, weir_args_length());
  weir_reply(NULL, 0);
}

WEIR_HANDLER(blowfish_cbc, const struct blowfish_block* initial_vector) {
  const uint32_t mtu = weir_mtu();
  const uint32_t length = weir_stream_length();
  const uint32_t members = weir_team_size();
  for (uint32_t packet = weir_team_rank(); packet * mtu < length; packet += members) {
    const uint32_t count = weir_min(mtu, length - packet * mtu);
    const struct blowfish_block* in = (const struct blowfish_block*)(weir_stream() + packet * mtu);
    // The chain needs the last block of the packet before.
    if (packet != 0) weir_release(in - 1);
    const struct blowfish_block previous = packet != 0 ? in[-1] : *initial_vector;
    weir_release(in);
    blowfish_decrypt(&cipher, previous, in, weir_send_buffer(), count / sizeof *in);
    weir_turn_wait(packet);
    (packet * mtu + count == length ? weir_reply : weir_reply_part)(weir_send_buffer(), count);
    weir_turn_pass(packet);
  }
  weir_release_all();
}
