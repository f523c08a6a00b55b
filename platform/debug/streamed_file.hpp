#pragma once

#include "system/environment.hpp"

namespace weir {

// An output file that grows while the simulation runs, where no exception may fly: a failed write abandons the run.
class StreamedFile {
 public:
  StreamedFile(Environment& environment, std::string name) : environment_(environment), name_(std::move(name)) {}

  void append(std::string_view bytes) {
    if (error_) return;
    try {
      environment_.outputs().append(name_, bytes);
    } catch (const InputError&) {
      environment_.simulation().abandon(error_ = std::current_exception());
    }
  }

  // For after the run, which a failure can no longer end.
  void check() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  Environment& environment_;
  std::string name_;
  std::exception_ptr error_;
};

}  // namespace weir
