#include "storage/target_adapter.hpp"
#include "system/node.hpp"

namespace weir {
namespace {

class StorageNode final : public Node {
 public:
  using Node::Node;

  std::size_t port_limit() const override { return 1; }
  Port& add_port(const char* /*name*/) override { return adapter_->port(); }
  void attach(const Attachment& network, Fabric& /*fabric*/) override { adapter_->attach(network); }
  Volume* volume() override { return &volume_; }

 private:
  Volume volume_;
  DiskArray disks_{*this};
  std::unique_ptr<TargetAdapter> adapter_ = make<TargetAdapter>(child("adapter"), disks_, volume_);
};

const Registration<StorageNode> kStorageNode{"storage", "Disks on a SCSI bus behind a target adapter"};

}  // namespace
}  // namespace weir
