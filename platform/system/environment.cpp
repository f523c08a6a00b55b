#include "system/environment.hpp"

#include <fmt/format.h>

#include "config/paths.hpp"

namespace weir {

const ElfImage& Environment::image(const Value& path) {
  std::unique_ptr<ElfImage>& image = images_[resolve(path)];
  if (!image) {
    image = std::make_unique<ElfImage>(path);
    images_in_order_.push_back(image.get());
    outputs_.protect(image->path());
  }
  return *image;
}

// Named by file, not by path, so that a result does not depend on where things are installed.
std::map<std::string, std::string> Environment::image_hashes() const {
  std::map<std::string, std::string> hashes;
  for (const ElfImage* image : images_in_order_) {
    const std::string hash = image->sha256();
    const std::string file = image->path().filename().string();
    std::string name = file;
    for (int copy = 2; hashes.try_emplace(name, hash).first->second != hash; ++copy)
      name = fmt::format("{} ({})", file, copy);
  }
  return hashes;
}

void Environment::place(const Component& node, const ElfImage& image, std::int64_t bias) {
  code_[node.path()].placements.push_back({&image, bias});
}

const NodeCode& Environment::code_of(const Component& block) const {
  static const NodeCode kNone;
  const std::string path = block.path();
  const auto code = code_.find(path.substr(0, path.find('.')));
  return code != code_.end() ? code->second : kNone;
}

ReportLine Environment::describe(const Finding& finding) const {
  ReportLine line{finding.who != nullptr ? finding.who->path() : "", finding.what, ""};
  if (!finding.pc || finding.who == nullptr) return line;
  const CodePlace place = code_of(*finding.who).find(*finding.pc);
  const std::vector<SourceFrame> frames = place.frames();
  line.place = frames.empty() ? fmt::format("at {:#x}, in no known function", *finding.pc)
                              : fmt::format("in {}, {}", frames.back().function, frames.back().line.text());
  return line;
}

void Environment::finish(Picos time) {
  measurement_.finish(time);
  for (const auto& action : at_end_) action();
}

void Environment::program_exited(const Component& who, int code) {
  if (simulation_.ended()) return;
  --programs_running_;
  exit_code_ = code;
  if (code != 0) simulation_.end(Status::failed, fmt::format("the program on {} returned {}", who.path(), code));
  if (programs_running_ == 0) simulation_.end(Status::ok);
}

}  // namespace weir
