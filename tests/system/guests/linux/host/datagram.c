// datagram echo, or datagram ADDRESS BYTES REPLIES: a UDP echo server, and a client that prints who answered.
#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char sent[60000], got[60000];

int main(int argc, char** argv) {
  const int own = socket(AF_INET, SOCK_DGRAM, 0), yes = 1;
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(7)};
  struct sockaddr* any = (struct sockaddr*)&address;
  socklen_t size = sizeof address;
  if (own < 0) return 1;
  if (argc != 4) {
    if (bind(own, any, size) != 0) return 1;
    for (ssize_t count = 0; (count = recvfrom(own, got, sizeof got, 0, any, &size)) >= 0;)
      sendto(own, got, count, 0, any, size);
    return 1;
  }
  const ssize_t length = strtol(argv[2], NULL, 10);
  for (ssize_t i = 0; i < length; i++) sent[i] = (char)(i % 251);
  inet_pton(AF_INET, argv[1], &address.sin_addr);
  setsockopt(own, SOL_SOCKET, SO_BROADCAST, &yes, sizeof yes);
  sendto(own, sent, length, 0, any, size);
  for (long left = strtol(argv[3], NULL, 10); left > 0; left--) {
    if (recvfrom(own, got, sizeof got, 0, any, &size) != length || memcmp(sent, got, length) != 0) return 1;
    printf("%zd bytes from %s\n", length, inet_ntoa(address.sin_addr));
  }
  return 0;
}
