// read_files KIND FILE...: gives each file to one of the simulator's readers, and prints whether it was taken.
// A reader may refuse a file with an InputError. Anything else that it does ends this program.
#include <fmt/format.h>
#include <functional>
#include <map>

#include "base/quantity.hpp"
#include "config/paths.hpp"
#include "config/system_spec.hpp"
#include "query/native/tuples.hpp"
#include "suite/baseline.hpp"
#include "suite/suite.hpp"
#include "system/computer/handlers/handler_image.hpp"
#include "system/frame_rule.hpp"
#include "system/layout.hpp"
#include "workloads/pcap.hpp"

namespace weir {
namespace {

// What is taken must be written in a form that reads back the same.
template <class T>
bool takes_quantity(const std::string& text) {
  std::string written;
  try {
    written = Quantity<T>::format(Quantity<T>::parse(text));
  } catch (const InputError&) {
    return false;
  }
  try {
    if (Quantity<T>::format(Quantity<T>::parse(written)) == written) return true;
  } catch (const InputError& error) {
    written = error.what();
  }
  throw std::logic_error(fmt::format("'{}' does not read back: {}", text, written));
}

template <class... Types>
void read_quantity(const Value& file) {
  const std::string text = read_whole_file(file.text, UINT32_MAX, "");
  if ((takes_quantity<Types>(text) + ...) == 0) throw InputError("no quantity");
}

// Asks all that a backtrace or a profile would.
void read_elf(const Value& file) {
  constexpr std::uint64_t kPlaces = 16;
  const ElfImage image(file);
  for (const ElfImage::Segment& section : image.code()) {
    for (std::uint64_t place = 0; place < kPlaces; ++place) {
      const std::uint64_t address = section.address + section.size / kPlaces * place / 2 * 2;
      image.source().frames_at(address);
      frame_rule_at(image, address);
    }
  }
  if (image.xlen() == 32) HandlerImage{image};
}

void read_csv(const Value& file) {
  static const query::Schema kSchema = query::read_query({"query.yaml"}, {}).streams.front().schema;
  std::vector<std::uint32_t> lines;
  const std::shared_ptr<ByteSource> tuples = query::read_csv_tuples(file, kSchema, lines);
  std::vector<std::uint8_t> tuple(kSchema.bytes);
  for (std::uint64_t at = 0; at < tuples->size(); at += tuple.size()) {
    tuples->read(at, tuple);
    query::csv_row(kSchema, tuple.data());
  }
}

void read_plan(const Value& file) {
  query::Query query = query::read_query(file, {});
  query::place_operators(query, {});
  query.plan();
}

void read_capture(const Value& file) {
  const PcapFile capture(file);
  for (std::uint64_t frame = 0; frame < capture.size(); ++frame) capture.at(frame);
}

const std::map<std::string, std::function<void(const Value&)>> kReaders{
    {"quantity",
     read_quantity<bool, std::int64_t, std::uint32_t, std::uint64_t, double, Picos, Bytes, Frequency, Bandwidth>},
    {"system",
     [](const Value& file) {
       const SystemSpec spec = read_system(file.text, {});
       Component root{Config(spec.settings)};
       Layout(spec, nullptr, root);
     }},
    {"suite", [](const Value& file) { read_suite(file.text); }},
    {"baseline", [](const Value& file) { read_baseline(file.text); }},
    {"query", read_plan},
    {"csv", read_csv},
    {"elf", read_elf},
    {"pcap", read_capture}};

}  // namespace
}  // namespace weir

// SystemC's library asks for it.
extern "C" int sc_main(int /*argc*/, char* /*argv*/[]) { return 0; }

int main(int argc, char* argv[]) {
  for (int i = 2; i < argc; ++i) {
    try {
      weir::kReaders.at(argv[1])({argv[i]});
      std::puts("taken");
    } catch (const weir::InputError&) {
      std::puts("refused");
    }
    std::fflush(stdout);
  }
}
