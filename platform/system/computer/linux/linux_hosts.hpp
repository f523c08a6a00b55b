#pragma once

#include "system/computer/linux/linux_files.hpp"

namespace weir {

// What the Linux hosts of a system share. While the run goes on it is part of the outside.
class LinuxHosts {
 public:
  struct Host {
    const Component* node;
    std::string address;
    bool has_script;
    bool is_program = false;  // the run waits for it
    bool is_off = false;
    std::vector<std::string> waits = {};  // of its processes, if none of them has anything to do
    std::function<void()> stop_script = {};
  };

  explicit LinuxHosts(Environment& environment);

  LinuxFiles& files() { return files_; }
  // In the order of their declaration. None moves.
  std::deque<Host>& hosts() { return hosts_; }

  void log(const Host& host, const std::string& line);

  // Where a host's file from /out is to grow, or nothing if the run has no output folder.
  std::optional<std::filesystem::path> add_output(const Host& host, const std::filesystem::path& name);

  // If it has failed, the other scripts are stopped first, so that what they have in /out is kept.
  void end_program(const Host& host, int code);

  // After a host has changed its `waits`. Linux's timers never stop, so no run with one ends for lack of events.
  void look_for_deadlock(const Host& host);

 private:
  struct Output {
    const Host* host;
    std::filesystem::path name;
    std::filesystem::path staged;
  };

  void hand_over_outputs();
  bool is_hopeless() const;

  Environment& environment_;
  LinuxFiles files_;
  std::deque<Host> hosts_;
  std::vector<Output> outputs_;
  bool has_logged_ = false;
  std::function<void()> report_failure_;
  std::set<const Host*> stuck_;
  std::size_t programs_when_stuck_ = 0;
};

}  // namespace weir
