#include "cli/become.hpp"
#include "cli/commands.hpp"
#include "config/paths.hpp"
#include "system/computer/linux/linux_files.hpp"

namespace weir {

int setup_linux_command(bool renews) {
  become({"bash", shipped_folder() / "linux/setup", linux_cache(), renews ? "update" : "keep"}, "install bash");
}

}  // namespace weir
