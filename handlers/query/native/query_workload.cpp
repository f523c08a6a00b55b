// Puts a query's plan and tuples on a disk, and saves as CSV the results that the guest leaves there.
#include <fmt/format.h>

#include <weir/abi/memory_map.h>

#include "base/random.hpp"
#include "config/paths.hpp"
#include "query/native/audit.hpp"
#include "query/native/tuples.hpp"
#include "workloads/workload.hpp"

namespace weir::query {
namespace {

class QueryWorkload final : public FileWorkload {
 public:
  using FileWorkload::FileWorkload;

  void prepare(Stage& stage) override {
    if (volumes(stage).size() != 1) throw InputError(path() + ": a query lies on one storage node only");
    if (file_.empty()) file_.reject("give a query file");
    query_ = read_query(*file_, filled(constants_));
    place_operators(query_, filled(placement_));
    for (const auto& [name, value] : query_.fitted) config().recorder()->fitted[path() + ".constants." + name] = value;
    for (std::uint32_t stream = 0; stream < query_.streams.size(); ++stream) {
      if ((query_.results >> stream & 1) != 0)
        stage.outputs().declare_series(query_.streams[stream].name + "-core#.csv");
    }

    const std::shared_ptr<ByteSource> tuples = interleave(query_, open_inputs(stage));
    if (tuples->size() >= WEIR_STREAM_END - WEIR_STREAM_BASE)
      tuples_.reject(fmt::format("the inputs have {} bytes, but a stream holds less than 1.75 GiB", tuples->size()));
    const auto add = [&](const char* suffix, const std::shared_ptr<ByteSource>& source, std::uint64_t room) {
      File file;
      file.append(source);
      return volumes(stage).front()->add(file_name() + suffix, std::move(file), room);
    };
    add(".plan", memory_source(query_.plan()), 0);
    add(".tuples", tuples, 0);
    results_ = add(".results", memory_source({}), Volume::kLargestFile);
  }

  void collect(Stage& stage) override {
    const File& file = volumes(stage).front()->file(results_);
    if (file.size() >= sizeof(weir_query_audit) && tag_at(file, 0) == WEIR_QUERY_AUDIT)
      throw explain_audit(query_, file);
    if (!stage.outputs().enabled()) return;
    std::set<std::uint32_t> begun;
    std::vector<std::uint8_t> tuple;
    for (std::uint64_t offset = 0; offset + 4 <= file.size(); offset += 4 + tuple.size()) {
      const std::uint32_t tag = tag_at(file, offset);
      const std::uint32_t copy = tag / WEIR_QUERY_MAX_STREAMS;
      const std::uint32_t stream = tag % WEIR_QUERY_MAX_STREAMS;
      if (tag == WEIR_QUERY_END_OF_RESULTS && begun.empty()) begin_files(stage, 0);
      if ((query_.results >> stream & 1) == 0 || tag == WEIR_QUERY_END_OF_RESULTS) return;
      const Schema& schema = query_.streams[stream].schema;
      tuple.resize(schema.bytes);
      if (offset + 4 + tuple.size() > file.size()) return;
      if (begun.insert(copy).second) begin_files(stage, copy);
      file.read(offset + 4, tuple);
      stage.outputs().append(output_name(stream, copy), csv_row(schema, tuple.data()));
    }
  }

 private:
  static std::uint32_t tag_at(const File& file, std::uint64_t offset) {
    std::uint32_t tag = 0;
    file.read(offset, {reinterpret_cast<std::uint8_t*>(&tag), sizeof tag});
    return tag;
  }

  static std::vector<Value> filled(const ListParam& list) {
    std::vector<Value> values = *list;
    std::erase_if(values, [](const Value& value) { return value.text.empty(); });
    return values;
  }

  std::vector<std::shared_ptr<ByteSource>> open_inputs(Stage& stage) {
    if (!input_.empty()) query_.inputs[0].file = *input_;
    if (!second_input_.empty()) {
      if (query_.inputs.size() < 2) second_input_.reject("the query has only one input");
      query_.inputs[1].file = *second_input_;
    }
    std::vector<std::shared_ptr<ByteSource>> sources;
    for (Input& input : query_.inputs) {
      const Stream& stream = query_.streams[sources.size()];
      sources.push_back(input.file ? read_csv_tuples(*input.file, stream.schema, input.lines)
                                   : generate_tuples(stream.schema, input.generation, *tuples_,
                                                     Random(stage.seed(), stream.name).next()));
    }
    return sources;
  }

  std::string output_name(std::uint32_t stream, std::uint32_t copy) const {
    const std::string& name = query_.streams[stream].name;
    return copy == 0 ? name + ".csv" : fmt::format("{}-core{}.csv", name, copy - 1);
  }

  void begin_files(Stage& stage, std::uint32_t copy) const {
    for (std::uint32_t stream = 0; stream < query_.streams.size(); ++stream) {
      if ((query_.results >> stream & 1) != 0)
        stage.outputs().append(output_name(stream, copy), csv_header(query_.streams[stream].schema));
    }
  }

  PathParam file_{*this, "path", "", "The query file"};
  PathParam input_{*this, "input", "", "A CSV file for the query's first input, in place of what the query says"};
  PathParam second_input_{*this, "input2", "", "The same for its second input"};
  Param<std::uint32_t> tuples_{*this, "tuples", 20'000, "Length of a generated input", {}, {{0, 100'000'000}}};
  ListParam placement_{*this, "placement", ListParam::Of::texts,
                       "In place of the query's: one site for all operators, one for each, or some NAME=SITE"};
  ListParam constants_{*this, "constants", ListParam::Of::texts, "NAME=VALUE, in place of the query's constants"};
  Query query_;
  std::uint32_t results_ = 0;
};

const Registration<QueryWorkload> kQueryWorkload{
    "query", "Compiles a stream query, supplies its tuples from CSV or a generator, and saves its results as CSV"};

}  // namespace
}  // namespace weir::query
