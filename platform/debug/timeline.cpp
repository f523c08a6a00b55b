#include "debug/timeline.hpp"

#include "debug/trace_file.hpp"

namespace weir {
namespace {

class TimelineInstrument final : public Instrument {
 public:
  TimelineInstrument(Environment& environment, TimeWindow window) : environment_(environment), window_(window) {}

  void start() override { Tracer::active = &file_.emplace(environment_, window_); }

  void finish(const RunRecord& record) override {
    Tracer::active = nullptr;
    file_->close(record.outcome.time);
  }

 private:
  Environment& environment_;
  TimeWindow window_;
  std::optional<TraceFile> file_;
};

}  // namespace

std::unique_ptr<Instrument> make_timeline(System& system, TimeWindow window) {
  return std::make_unique<TimelineInstrument>(system.environment(), window);
}

}  // namespace weir
