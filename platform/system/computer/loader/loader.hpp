#pragma once

#include "system/computer/linux/linux_boot.hpp"
#include "system/computer/loader/bare_program.hpp"
#include "system/computer/loader/host_boot.hpp"
#include "system/computer/loader/job_software.hpp"

namespace weir {

// Puts a computer's software in its memory and starts its cores. Its parameters belong to the computer.
class Loader {
 public:
  explicit Loader(Device& node);

  bool runs_program() const { return *runs_ == "program"; }
  bool has_image() const { return !image_.empty(); }
  // Whether the program is a static one for Linux, which the lightweight kernel runs.
  bool runs_process() const { return runs_process_; }
  // Null unless it boots Linux.
  LinuxBoot* linux_boot() const { return linux_.get(); }
  // Null unless the software can use the devices of `virt`.
  VirtGuest* virt_guest() const;
  Processors::Needs needs() const;
  // For a device's interrupt. It reaches the first core, or under a kernel any that enables it.
  std::function<void(bool)> interrupt_input(Processors& processors) const;

  // For a part by which ranks can talk, in the computer's constructor.
  JobSoftware& allow_jobs(Processors& processors, JobSoftware::Kernel kernel);
  bool allows_jobs() const { return job_.has_value(); }
  // For one that decides when the host boots, and runs nothing but jobs. It then loads the JobSoftware itself.
  void leave_job_to_part() { is_left_to_part_ = is_in_job_ = true; }
  JobSoftware::Network& job_network() { return job_network_; }

  void introduce(Environment& environment, NodeId self);
  // Returns whether it has started the software of a host.
  bool load(Environment& environment, Processors& processors, NodeId self);

  bool exit_ends_program(const Processors& processors) const;
  bool is_stuck(const Processors& processors, const Component& waiter) const;

 private:
  Device& node_;
  Choice runs_{
      node_,
      "runs",
      "program",
      {"program", "firmware", "bare", "linux"},
      "A host or MPI program; the same kind of image as `firmware`, for which the run does not wait; a bare program, "
      "with semihosting; or Linux. `program` and `bare` also take a static Linux program"};
  PathParam image_{node_,
                   *runs_ == "linux"      ? "kernel"
                   : *runs_ == "firmware" ? "firmware"
                                          : "program",
                   "",
                   *runs_ == "linux" ? "A flat Image or a vmlinux; by default Debian's"
                                     : "The ELF file to run; without one, the cores stay off"};
  ListParam args_{node_, "args", ListParam::Of::texts, "The program's arguments"};
  ElfHead head_{*image_};
  bool runs_process_ = false;
  std::unique_ptr<BareProgram> bare_;
  std::unique_ptr<LinuxBoot> linux_;
  std::optional<HostBoot> boot_;
  std::optional<JobSoftware> job_;
  JobSoftware::Network job_network_;
  bool is_in_job_ = false;
  bool is_left_to_part_ = false;
  bool uses_all_cores_ = false;
};

}  // namespace weir
