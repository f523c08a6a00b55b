#include "suite/bench_messages.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <fstream>

#include "base/error.hpp"
#include "base/quantity.hpp"
#include "base/text.hpp"
#include "config/paths.hpp"
#include "suite/content_check.hpp"
#include "workloads/messages.hpp"

namespace weir {
namespace {

struct SavedMessage {
  std::uint64_t time_ns;
  std::string node;
  std::string bytes;
};

bool holds_saved_messages(const std::filesystem::path& file) {
  std::string start(kMessagesHeader.size(), '\0');
  std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
  return start == kMessagesHeader;
}

}  // namespace

Pieces bench_messages(const std::filesystem::path& folder, const RunResult& result,
                      const std::set<std::string>& nodes) {
  std::vector<SavedMessage> saved;
  for (const std::string& name : result.outputs) {
    if (!holds_saved_messages(folder / name)) continue;
    const std::ptrdiff_t earlier = std::ssize(saved);
    for (const std::string& line : split(read_whole_file(folder / name, kMostComparedBytes, ""), '\n')) {
      const std::vector<std::string> fields = split(line, ' ');
      if (fields.size() != 5 || !nodes.contains(fields[2])) continue;
      saved.push_back(
          {Quantity<std::uint64_t>::parse(fields[0]), fields[2], std::string(as_text(parse_message({fields[4]})))});
    }
    std::ranges::inplace_merge(saved, saved.begin() + earlier, {}, &SavedMessage::time_ns);
  }
  for (const std::string& node : nodes) {
    const auto received = result.counters.find(node + ".received_messages");
    if (received == result.counters.end() || received->second != std::ranges::count(saved, node, &SavedMessage::node))
      throw InputError(
          fmt::format("the messages that reached {0} were not saved; name a file in {0}.save_messages", node));
  }
  Pieces messages;
  for (SavedMessage& message : saved) messages.push_back(std::move(message.bytes));
  return messages;
}

}  // namespace weir
