// Sends each datagram that comes to the port in its argument back to its sender.
#include <netinet/in.h>
#include <stdlib.h>
#include <sys/socket.h>

int main(int count, char** words) {
  static char message[65536];
  if (count != 2) return 2;
  const int echo = socket(AF_INET, SOCK_DGRAM, 0);
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(atoi(words[1]))};
  if (echo < 0 || bind(echo, (struct sockaddr*)&address, sizeof address) != 0) return 1;
  for (;;) {
    socklen_t size = sizeof address;
    const ssize_t bytes = recvfrom(echo, message, sizeof message, 0, (struct sockaddr*)&address, &size);
    if (bytes >= 0) sendto(echo, message, bytes, 0, (struct sockaddr*)&address, size);
  }
}
