#pragma once

#include "base/registry.hpp"
#include "results/output_folder.hpp"
#include "storage/volume.hpp"

namespace weir {

// What a workload may touch.
class Stage {
 public:
  virtual ~Stage() = default;

  // The volumes of the storage nodes that match a glob, in order. Throws if there is none.
  virtual std::vector<Volume*> volumes(const std::string& nodes) = 0;
  virtual OutputFolder& outputs() = 0;
  virtual std::uint64_t seed() const = 0;
};

// An untimed step that prepares an application's input or collects its output. It never computes the answer.
class Workload : public Component {
 public:
  static constexpr const char* kKind = "workload";
  using Component::Component;

  // Before and after the run. Both may throw an InputError.
  virtual void prepare(Stage& /*stage*/) {}
  virtual void collect(Stage& /*stage*/) {}
};

// A workload that concerns one file on the disks of storage nodes.
class FileWorkload : public Workload {
 public:
  using Workload::Workload;

 protected:
  std::vector<Volume*> volumes(Stage& stage) const;
  std::string file_name() const { return name_->empty() ? config().name() : *name_; }

 private:
  Param<std::string> node_{*this, "node", "storage0", "The storage node, or a glob for several"};
  Param<std::string> name_{*this, "name", "", "The file's name on the disk; the workload's own if empty"};
};

// Puts a user's file on the disks, or generated data if no `path` is given.
class InputWorkload : public FileWorkload {
 public:
  using FileWorkload::FileWorkload;

  void prepare(Stage& stage) override;

 protected:
  virtual std::shared_ptr<ByteSource> generate(std::uint64_t seed) const = 0;

  // Throws an InputError with the cause if a user's file is not of the right kind.
  virtual void check(const ByteSource& /*source*/) const {}

  PathParam path_{*this, "path", "", "The user's file, which is never modified"};
};

}  // namespace weir
