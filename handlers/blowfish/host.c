// Blowfish's host program. It decrypts the file itself, or has a team of cores do it with the same code. Neither case
// measures the setting of the key.
#include "../common/job.h"
#include "blowfish.h"

struct secret {
  uint8_t key[kBlowfishLongestKey];
  uint32_t key_bytes;
  struct blowfish_block initial_vector;
};

struct decryption {
  struct blowfish cipher;
  struct blowfish_block previous;
  struct blowfish_block* plain;
};

static void decrypt_request(void* context, const char* bytes, size_t count) {
  struct decryption* state = context;
  const struct blowfish_block* in = (const struct blowfish_block*)bytes;
  blowfish_decrypt(&state->cipher, state->previous, in, state->plain, count / sizeof *in);
  state->previous = in[count / sizeof *in - 1];
  weir_output("plain.bin", state->plain, count);
}

// This and the next begin the measured region.
static void decrypt_on_host(const struct job* job, const struct weir_file* file, const struct secret* secret) {
  struct decryption state = {.previous = secret->initial_vector, .plain = job_allocate(job->request_bytes)};
  blowfish_set_key(&state.cipher, secret->key, secret->key_bytes);
  weir_measure_begin();
  job_scan(job, file, decrypt_request, &state);
}

static void decrypt_on_team(const struct job* job, const struct weir_file* file, const struct secret* secret) {
  const weir_node node = weir_node_named(job_text(job, "switch"));
  struct weir_call keying = {.handler = job_handler(node, "blowfish_key")};
  weir_invoke(&keying, secret->key, secret->key_bytes);
  weir_receive(node, keying.reply_queue, NULL, 0);

  struct weir_call call = {.handler = job_handler(node, "blowfish_cbc"),
                           .stream_length = file->size,
                           .placement = WEIR_ON_CPU,
                           .cpu = WEIR_TEAM_OF(job_number(job, "cores"))};
  if (job_number(job, "cores") > call.handler.cpus) weir_refuse("blowfish: the switch has fewer CPUs than `cores`");
  weir_measure_begin();
  weir_invoke(&call, &secret->initial_vector, sizeof secret->initial_vector);
  if (file->size != 0) weir_stream_read(&call, 0, file, 0, (uint32_t)file->size);
  struct weir_request receives[2];
  const size_t slots = job->outstanding == 2 ? 2 : 1;
  const uint64_t pieces = (file->size + job->request_bytes - 1) / job->request_bytes;
  for (uint64_t posted = 0, done = 0; done < pieces; done++) {
    for (; posted < pieces && posted < done + slots; posted++) {
      const size_t slot = posted % slots;
      weir_receive_start(&receives[slot], node, call.reply_queue, job->buffers[slot], job->request_bytes);
    }
    const size_t slot = done % slots;
    weir_output("plain.bin", job->buffers[slot], weir_wait(&receives[slot]).length);
  }
}

int main(int argc, char** argv) {
  (void)argc;
  struct job job = job_from(argv);
  job.request_bytes -= job.request_bytes % sizeof(struct blowfish_block);
  const weir_node storage = weir_node_named(job_text(&job, "storage"));
  const struct weir_file key = job_open(storage, "key");
  const struct weir_file initial_vector = job_open(storage, "iv");
  const struct weir_file file = job_open(storage, "input");
  struct secret secret;
  secret.key_bytes = weir_read(&key, 0, secret.key, sizeof secret.key);
  weir_read(&initial_vector, 0, &secret.initial_vector, sizeof secret.initial_vector);

  weir_output("plain.bin", NULL, 0);
  (job.active ? decrypt_on_team : decrypt_on_host)(&job, &file, &secret);
  weir_measure_end();
  return 0;
}
