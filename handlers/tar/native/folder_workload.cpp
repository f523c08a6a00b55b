#include <algorithm>
#include <cstring>
#include <fmt/format.h>
#include <sys/stat.h>

#include <weir/abi/listing.h>

#include "config/paths.hpp"
#include "workloads/folder_listing.hpp"
#include "workloads/generated_source.hpp"
#include "workloads/workload.hpp"

namespace weir {
namespace {

namespace fs = std::filesystem;

// The two files of <weir/abi/listing.h>.
struct FolderImage {
  std::vector<std::uint8_t> listing;
  File contents;

  void add(weir_listing_entry entry, const std::string& path, const std::string& target,
           const std::shared_ptr<ByteSource>& data) {
    if (data) {
      entry.size = data->size();
      entry.offset = contents.append(data, WEIR_SECTOR_BYTES);
    }
    entry.path_bytes = path.size();
    entry.target_bytes = target.size();
    const std::size_t at = listing.size();
    const std::string text = path + target;
    const std::size_t padding = -text.size() % WEIR_LISTING_ALIGNMENT;
    listing.resize(at + sizeof entry + text.size() + padding);
    std::memcpy(&listing[at], &entry, sizeof entry);
    std::memcpy(&listing[at + sizeof entry], text.data(), text.size());
  }
};

InputError unreadable(const fs::path& path, const std::string& cause) {
  return InputError(fmt::format("cannot read '{}': {}", path.string(), cause));
}

const char* special_kind(mode_t mode) {
  if (S_ISFIFO(mode)) return "a named pipe";
  return S_ISSOCK(mode) ? "a socket" : "a device";
}

class FolderInput final : public FileWorkload {
 public:
  using FileWorkload::FileWorkload;

  void prepare(Stage& stage) override {
    const std::vector<Volume*> targets = volumes(stage);
    try {
      FolderImage image = path_.empty() ? generate(Random(stage.seed(), config().name())) : read(stage.outputs());
      image.contents.append(memory_source({}), WEIR_SECTOR_BYTES);
      File listing;
      listing.append(memory_source(std::move(image.listing)));
      for (Volume* volume : targets) {
        volume->add(file_name() + ".listing", listing);
        volume->add(file_name() + ".contents", image.contents);
      }
    } catch (const InputError& error) {
      throw InputError(path_.where(), error.what());
    }
  }

 private:
  FolderImage generate(Random random) const {
    constexpr std::int64_t kModified = 1'000'000'000;
    FolderImage image;
    for (std::uint64_t left = size_->count, number = 0; left != 0; ++number) {
      const std::uint64_t bytes = std::min(left, (file_size_->count + 1) / 2 + random.below(file_size_->count));
      image.add({0, 0, kModified, 0, 0, WEIR_FILE_REGULAR, 0644, 0, 0}, fmt::format("file{:05}.dat", number), "",
                random_source(bytes, WEIR_SECTOR_BYTES, random.next()));
      left -= bytes;
    }
    return image;
  }

  FolderImage read(OutputFolder& outputs) const {
    FolderImage image;
    add_folder(image, resolve(*path_), "", outputs);
    return image;
  }

  bool is_written_by_run(const std::string& name) const {
    return name == *output_ || name == *output_ + OutputFolder::kUnfinished || OutputFolder::is_simulators_own(name);
  }

  void add_folder(FolderImage& image, const fs::path& folder, const std::string& prefix, OutputFolder& outputs) const {
    const bool holds_outputs = outputs.is_at(folder);
    const auto [names, failure] = list_folder(folder);
    if (!failure.empty()) throw unreadable(folder, failure);
    for (const std::string& name : names) {
      const fs::path path = folder / name;
      if (holds_outputs && is_written_by_run(name)) {
        if (outputs.earlier_files().contains(name)) continue;
        throw InputError(
            fmt::format("'{}' is an input, and the run would replace it; choose another --out", path.string()));
      }
      if (holds_outputs) outputs.protect(path);
      // This fails for a path that is too long for the listing.
      struct stat status{};
      if (lstat(path.c_str(), &status) != 0) throw unreadable(path, std::strerror(errno));
      const auto entry = [&](std::uint16_t type) {
        const auto permissions = static_cast<std::uint16_t>(status.st_mode & ALLPERMS);
        return weir_listing_entry{0, 0, status.st_mtime, status.st_uid, status.st_gid, type, permissions, 0, 0};
      };
      if (S_ISREG(status.st_mode)) {
        image.add(entry(WEIR_FILE_REGULAR), prefix + name, "", host_file_source(path));
        note_read_in_folder(prefix + name, path);
      } else if (S_ISLNK(status.st_mode)) {
        std::error_code error;
        image.add(entry(WEIR_FILE_LINK), prefix + name, fs::read_symlink(path, error), nullptr);
        if (error) throw unreadable(path, error.message());
      } else if (S_ISDIR(status.st_mode)) {
        image.add(entry(WEIR_FILE_FOLDER), prefix + name, "", nullptr);
        add_folder(image, path, prefix + name + '/', outputs);
      } else {
        throw unreadable(path, fmt::format("it is {}; only files, folders and symbolic links can go on the disks",
                                           special_kind(status.st_mode)));
      }
    }
  }

  PathParam path_{*this, "path", "", "The user's folder, which is never modified"};
  Param<std::string> output_{*this, "output", "", "A file that the run writes; left out if --out is in the folder"};
  Param<Bytes> size_{*this, "size", Bytes{4'000'000}, "Bytes in all the generated files", kPaper, {{0_B, 1_GiB}}};
  Param<Bytes> file_size_{*this,
                          "file_size",
                          64_KiB,
                          "Their mean size; each is from half of it to one and a half",
                          assumed("one disk request"),
                          {{512_B, 1_GiB}}};
};

const Registration<FolderInput> kFolderInput{"folder", "A user's folder or generated files, as a listing and contents"};

}  // namespace
}  // namespace weir
