// bulk receive, or bulk send ADDRESS SECONDS: a TCP transfer as fast as it goes. The receiver checks each byte, and
// prints a line for each 50 ms with the time and the bytes so far.
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <weir/linux.h>

enum { PERIOD = 251, PIECE = 256 * PERIOD };
static char pattern[PIECE + PERIOD];

static void must(bool is_well, const char* what) {
  if (is_well) return;
  perror(what);
  exit(1);
}

static void receive(int listener, const struct sockaddr_in* address) {
  static char bytes[PIECE];
  must(bind(listener, (const struct sockaddr*)address, sizeof *address) == 0 && listen(listener, 1) == 0, "listen");
  const int connection = accept(listener, NULL, NULL);
  must(connection >= 0, "accept");
  uint64_t total = 0, report_at = 0;
  for (ssize_t count = 1; count != 0; total += count) {
    count = read(connection, bytes, sizeof bytes);
    must(count >= 0 && memcmp(bytes, pattern + total % PERIOD, count) == 0, "read");
    if (weir_now() < report_at) continue;
    printf("%lu %lu\n", weir_now(), total + count);
    report_at = weir_now() + 50000000;
  }
}

static void send_for(int connection, const struct sockaddr_in* address, double seconds) {
  must(setsockopt(connection, IPPROTO_TCP, TCP_CONGESTION, "reno", 4) == 0, "reno");
  must(connect(connection, (const struct sockaddr*)address, sizeof *address) == 0, "connect");
  for (const uint64_t end = weir_now() + (uint64_t)(seconds * 1e9); weir_now() < end;)
    must(write(connection, pattern, PIECE) == PIECE, "write");
}

int main(int argc, char** argv) {
  for (size_t i = 0; i < sizeof pattern; i++) pattern[i] = (char)(i % PERIOD);
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(5001)};
  const int own = socket(AF_INET, SOCK_STREAM, 0);
  must(own >= 0 && (argc != 4 || inet_pton(AF_INET, argv[2], &address.sin_addr) == 1), "socket");
  argc == 4 ? send_for(own, &address, strtod(argv[3], NULL)) : receive(own, &address);
  return 0;
}
