#include <weir/device.h>
#include <weir/host.h>

int main(void) {
  for (const char* text = "hello"; *text != '\0'; text++) WEIR_REGISTER(WEIR_DEVICES_BASE, 0) = *text;
  return 0;
}
