#include <fmt/format.h>

#include "config/paths.hpp"
#include "web_server/native/site.hpp"
#include "workloads/workload.hpp"

namespace weir {
namespace {

class SiteWorkload final : public Workload, public SiteOwner {
 public:
  using Workload::Workload;

  void prepare(Stage& stage) override {
    std::vector<Volume*> volumes;
    try {
      volumes = stage.volumes(*node_);
    } catch (const InputError& error) {
      node_.reject(error.what());
    }
    try {
      site_ = root_.empty() ? generate_site(*files_, file_size_->count, volumes.size(), stage.seed())
                            : scan_site(resolve(*root_), stage.outputs());
      if (!has_real_clients) forget_dates(site_);
      std::vector<File> disks = format_disks(site_, volumes.size());
      for (std::size_t disk = 0; disk < disks.size(); ++disk)
        volumes[disk]->add(config().name(), std::move(disks[disk]));
    } catch (const InputError& error) {
      throw InputError(root_.empty() ? path() : root_.where(), error.what());
    }
    tell_what_is_left_out();
    for (const auto& action : when_ready) action(site_);
  }

 private:
  void tell_what_is_left_out() const {
    constexpr std::size_t kMostNamed = 20;
    const std::vector<std::string>& lines = site_.left_out;
    for (const std::string& line : std::span(lines).first(std::min(lines.size(), kMostNamed)))
      fmt::print(stderr, "{}: leaves out {}\n", path(), line);
    if (lines.size() > kMostNamed) fmt::print(stderr, "{}: leaves out {} more\n", path(), lines.size() - kMostNamed);
  }

  Param<std::string> node_{*this, "node", "storage*", "The disk controllers"};
  PathParam root_{*this, "root", "", "The user's folder, which is never modified"};
  Param<std::uint32_t> files_{*this, "files", 8192, "Files to generate if there is no root", {}, {{1, 1'000'000}}};
  Param<Bytes> file_size_{*this, "file_size", 16_KiB, "The size of each", kPaper, {{0_B, 1024_GiB}}};
  Site site_;
  Counter left_out_{*this, "left_out", "Things under the root that are not served", Counter::Level{},
                    [this] { return site_.left_out.size(); }};
};

const Registration<SiteWorkload> kSiteWorkload{"site",
                                               "Formats a cluster's disks with a user's folder or generated files"};

}  // namespace
}  // namespace weir
