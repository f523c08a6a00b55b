#pragma once

#include "config/system_params.hpp"
#include "kernel/simulation.hpp"
#include "results/measurement.hpp"
#include "results/output_folder.hpp"

namespace weir {

// Where a core or a handler is in its code, in words.
struct Backtrace {
  // One with no function is a remark.
  struct Row {
    std::string function;
    std::string line;  // such as "handler.c:9"
    std::string note;
    bool is_users = false;

    bool operator==(const Row&) const = default;
  };

  std::string core;
  std::string handler;
  std::vector<Row> rows;  // innermost first
  bool is_crash = false;  // the C library is ending the program, after abort() or a trap
};

// A finding in words.
struct ReportLine {
  std::string who;
  std::string what;
  Backtrace backtrace;
};

struct Wiring {
  std::vector<const Component*> nodes;                 // by ID
  std::vector<std::array<const Component*, 2>> links;  // the ports at their ends
};

using Hashes = std::map<std::string, std::string>;  // SHA-256 by name
// By the name that a guest gave: a file's SHA-256, or else "folder", "missing", "special" or "unreadable".
using OpenedFiles = std::map<std::string, std::string>;

// All that is known of a finished run.
struct RunRecord {
  const Component& root;
  const Outcome& outcome;
  const Measurement& measurement;
  const SystemParams& params;
  const Recorder& settings;
  std::vector<ReportLine> report;
  Hashes images;
  Hashes inputs;
  const OpenedFiles& opened;
  // Past this many nodes, counters are summed over nodes of one name, as in host*.cpu0.instructions.
  bool is_large;
  bool is_exact;
  const Wiring& wiring;
};

// Retired by all the cores inside `root`.
std::uint64_t instructions_of(const Component& root);
// By all links and queues.
std::uint64_t dropped_packets_of(const Component& root);

// The values in use that were fitted to a claim, by their params' names or parameters' paths.
std::map<std::string, Value> fitted_values(const RunRecord& run);

inline constexpr std::size_t kMostNodesInDetail = 256;

const char* status_name(Status status);
int exit_code(Status status);

// result.json: the same bytes for the same program, inputs and settings.
void write_result(const RunRecord& run, OutputFolder& folder);

// speed.json: what the run cost on this machine.
void write_speed(const RunRecord& run, double wall_seconds, OutputFolder& folder);

// For people: why the run ended, if it did not end well, and then its figures.
std::string describe_outcome(const RunRecord& run);
std::string summarize(const RunRecord& run);

}  // namespace weir
