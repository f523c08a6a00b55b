#pragma once

#include "debug/gdb/inferior.hpp"

namespace weir::gdb {

// Answers what GDB asks of a stopped system, in the remote protocol's all-stop mode.
class Requests {
 public:
  enum class Effect : std::uint8_t { none, resume, detach, kill };

  struct Answer {
    std::optional<std::string> reply;
    Effect effect = Effect::none;
    std::string console = {};  // For the user, before the reply.
  };

  // For one connection, which starts attached to the first inferior.
  Requests(Inferiors& inferiors, const Environment& environment, SymbolFiles& files);

  Answer answer(std::string_view packet);
  // Makes this the latest stop.
  std::string report(const Stop& stop);
  // GDB then takes that inferior for gone.
  std::string report_exit(Inferior& inferior, int code);

  Thread& current() const { return *current_; }
  std::vector<Thread*> attached_threads() const;
  // Whether GDB has got past its first questions, which it does not if its file is for the other word size.
  bool has_settled() const { return has_settled_; }
  bool has_read_description() const { return has_read_description_; }
  // Such a GDB stays connected when its inferiors have gone.
  bool is_extended() const { return is_extended_; }

 private:
  Answer dispatch(std::string_view packet);
  Answer dispatch_named(std::string_view packet);
  std::string query(std::string_view name, std::string_view arguments);

  std::string thread_id(const Thread& thread) const;
  std::vector<Thread*> threads_named(std::string_view id) const;
  Thread& thread_named(std::string_view id) const;
  std::string thread_list() const;
  std::string transfer(std::string_view arguments);
  std::string check_symbols(std::string_view arguments);

  std::string read_memory(std::string_view arguments) const;
  void write_memory(std::string_view arguments);
  std::string change_trigger(bool insert, std::string_view arguments);
  Answer resume(std::string_view actions);
  std::string attach(std::string_view id);
  Answer detach(std::string_view id);

  Inferiors& inferiors_;
  const Environment& environment_;
  SymbolFiles& files_;
  Thread* current_;
  std::string last_stop_;
  std::string document_;  // The one that GDB is reading in parts.
  std::string warning_;   // The user can be told only while the system runs.
  bool is_multiprocess_ = false;
  bool is_extended_ = false;
  bool has_settled_ = false;
  bool has_read_description_ = false;
};

}  // namespace weir::gdb
