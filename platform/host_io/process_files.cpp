// Linux has the same numbers for errors and for most flags on RISC-V as on the machines that Weir runs on.
#include "host_io/process_files.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>

#include <weir/abi/linux.h>

namespace weir {
namespace {

struct GuestStatus {
  std::uint64_t device = 1;
  std::uint64_t inode = 0;
  std::uint32_t mode = 0;
  std::uint32_t links = 1;
  std::uint32_t user = LINUX_USER;
  std::uint32_t group = LINUX_USER;
  std::array<std::uint64_t, 2> special_device{};
  std::int64_t size = 0;
  std::int64_t block_bytes = 0;
  std::int64_t blocks = 0;
  std::array<std::int64_t, 7> times{LINUX_START_DATE, 0, LINUX_START_DATE, 0, LINUX_START_DATE};
};

bool would_wait(int result) {
  if (result < 0 && errno != EAGAIN && errno != EACCES) refuse_with(errno);
  return result < 0;
}

}  // namespace

ProcessFiles::ProcessFiles(const ProcessMemory& memory, Outside outside)
    : memory_(memory), outside_(std::move(outside)) {
  for (const auto kind : {ProcessFile::Kind::input, ProcessFile::Kind::output, ProcessFile::Kind::error_output})
    add({std::make_shared<ProcessFile>(ProcessFile{kind})});
}

std::int64_t ProcessFiles::serve(const weir_forwarded_call& call) {
  try {
    return serve_by_descriptor(call.number, call.arguments);
  } catch (const std::system_error& error) {
    return -error.code().value();
  }
}

int ProcessFiles::close_all() {
  descriptors_.clear();
  return static_cast<int>(-serve({.number = LINUX_munmap, .arguments = {0, UINT64_MAX}, .result = 0, .task = 0}));
}

std::int64_t ProcessFiles::serve_by_descriptor(std::uint64_t number, Arguments arguments) {
  const std::uint64_t descriptor = arguments[0];
  const auto offset = static_cast<off_t>(arguments[3]);
  switch (number) {
    case LINUX_read:
    case LINUX_write:
      return transfer({number == LINUX_write}, file_of(descriptor), arguments[1], arguments[2]);
    case LINUX_pread64:
    case LINUX_pwrite64:
      return transfer({number == LINUX_pwrite64, offset}, file_of(descriptor), arguments[1], arguments[2]);
    case LINUX_readv:
    case LINUX_writev:
      return transfer_pieces({number == LINUX_writev}, file_of(descriptor), arguments[1], arguments[2]);
    case LINUX_preadv:
    case LINUX_pwritev:
      return transfer_pieces({number == LINUX_pwritev, offset}, file_of(descriptor), arguments[1], arguments[2]);
    case LINUX_lseek:
      if (ProcessFile& file = file_of(descriptor); file.is_folder())
        return static_cast<std::int64_t>(file.entries_read =
                                             arguments[1] + (arguments[2] == SEEK_CUR ? file.entries_read : 0));
      return checked(
          lseek(host_descriptor(descriptor, ESPIPE), static_cast<off_t>(arguments[1]), static_cast<int>(arguments[2])));
    case LINUX_close:
      entry_of(descriptor);
      descriptors_.erase(descriptor);
      return 0;
    case LINUX_dup:
      return add({entry_of(descriptor).file});
    case LINUX_dup3: {
      const auto copy = static_cast<std::uint32_t>(arguments[1]);
      if (copy == static_cast<std::uint32_t>(descriptor) || copy >= LINUX_OPEN_MAX)
        refuse_with(copy >= LINUX_OPEN_MAX ? EBADF : EINVAL);
      descriptors_.insert_or_assign(copy, Entry{entry_of(descriptor).file, (arguments[2] & O_CLOEXEC) != 0});
      return copy;
    }
    case LINUX_fcntl:
      return control(arguments);
    case LINUX_ioctl:
      entry_of(descriptor);
      refuse_with(ENOTTY);
    case LINUX_flock:
      if (!would_wait(flock(host_descriptor(descriptor, EINVAL), static_cast<int>(arguments[1]) | LOCK_NB))) return 0;
      return (arguments[1] & LOCK_NB) != 0 ? -EAGAIN : WEIR_CALL_LATER;
    case LINUX_fstat:
      return describe(file_of(descriptor), arguments[1]);
    case LINUX_getdents64:
      return list(file_of(descriptor), arguments[1], arguments[2]);
    case LINUX_ftruncate:
      return resize(file_of(descriptor), static_cast<std::int64_t>(arguments[1]));
    case LINUX_fallocate:
      if (!outside_.files.admit_hole(host_descriptor(descriptor, ESPIPE),
                                     static_cast<std::int64_t>(arguments[2] + arguments[3])))
        refuse_with(EDQUOT);
      return checked(fallocate(host_descriptor(descriptor, ESPIPE), static_cast<int>(arguments[1]),
                               static_cast<off_t>(arguments[2]), offset));
    case LINUX_fsync:
    case LINUX_fdatasync:
      mapped_.synchronize(file_of(descriptor), {0, INT64_MAX});
      return checked(fdatasync(host_descriptor(descriptor, EINVAL)));
    case LINUX_fchmod:
      // A file that is only read may be the user's original.
      if ((fcntl(host_descriptor(descriptor, EPERM), F_GETFL) & O_ACCMODE) == O_RDONLY) refuse_with(EPERM);
      return checked(fchmod(host_descriptor(descriptor, EPERM), arguments[1] & ACCESSPERMS));
    case LINUX_mmap:
      return map(arguments);
    case LINUX_msync:
      mapped_.synchronize(iss::AddressRange::of(arguments[0], arguments[1]));
      return 0;
    case LINUX_munmap:
      mapped_.unmap(iss::AddressRange::of(arguments[0], arguments[1]));
      return 0;
    case LINUX_getrandom:
      return transfer({false}, ProcessFile{ProcessFile::Kind::random}, arguments[0], arguments[1]);
    default:
      return serve_by_name(number, arguments);
  }
}

std::int64_t ProcessFiles::serve_by_name(std::uint64_t number, Arguments arguments) {
  constexpr auto kHere = static_cast<std::uint64_t>(AT_FDCWD);
  const auto name = [&] { return name_at(arguments[0], arguments[1]); };
  switch (number) {
    case LINUX_openat:
      return add({names().open(name(), arguments[2], arguments[3]), (arguments[2] & O_CLOEXEC) != 0});
    case LINUX_newfstatat:
      if ((arguments[3] & AT_EMPTY_PATH) != 0 && memory_.path_at(arguments[1]).empty())
        return describe(file_of(arguments[0]), arguments[2]);
      return describe(names().status_of(name(), (arguments[3] & AT_SYMLINK_NOFOLLOW) == 0), arguments[2]);
    case LINUX_faccessat:
      return (arguments[2] << 6 & S_IRWXU & ~names().status_of(name(), true).st_mode) == 0 ? 0 : -EACCES;
    case LINUX_readlinkat: {
      const std::string target = names().read_link(name()).substr(0, static_cast<std::uint32_t>(arguments[3]));
      memory_.write(arguments[2], target.data(), target.size());
      return std::ssize(target);
    }
    case LINUX_getcwd: {
      const std::string folder = names().current_folder() + '\0';
      if (folder.size() > arguments[1]) refuse_with(ERANGE);
      memory_.write(arguments[0], folder.data(), folder.size());
      return std::ssize(folder);
    }
    case LINUX_umask:
      return names().change_mask(arguments[0]);
    case LINUX_truncate:
      return resize(*names().open(name_at(kHere, arguments[0]), O_WRONLY, 0), static_cast<std::int64_t>(arguments[1]));
    case LINUX_fchmodat:
      names().change_mode(name(), arguments[2]);
      return 0;
    case LINUX_chdir:
      names().change_folder(name_at(kHere, arguments[0]));
      return 0;
    case LINUX_fchdir:
      names().change_folder(names().whole_name(".", &file_of(arguments[0])));
      return 0;
    case LINUX_mkdirat:
      names().make_folder(name(), arguments[2]);
      return 0;
    case LINUX_unlinkat:
      names().remove(name(), (arguments[2] & AT_REMOVEDIR) != 0);
      return 0;
    case LINUX_renameat2:
      if (arguments[4] != 0) refuse_with(EINVAL);
      names().rename(name(), name_at(arguments[2], arguments[3]));
      return 0;
    default:
      refuse_with(ENOSYS);
  }
}

// ---- Descriptors

std::string ProcessFiles::name_at(std::uint64_t folder, std::uint64_t address) {
  const std::string name = memory_.path_at(address);
  return names().whole_name(name,
                            static_cast<int>(folder) == AT_FDCWD || name.starts_with('/') ? nullptr : &file_of(folder));
}

ProcessFiles::Entry& ProcessFiles::entry_of(std::uint64_t descriptor) {
  const auto found = descriptors_.find(descriptor);
  if (found == descriptors_.end()) refuse_with(EBADF);
  return found->second;
}

int ProcessFiles::host_descriptor(std::uint64_t descriptor, int error_for_others) {
  const ProcessFile& file = file_of(descriptor);
  if (!file.host) refuse_with(error_for_others);
  return *file.host;
}

std::int64_t ProcessFiles::add(Entry entry, std::uint64_t lowest) {
  while (lowest < LINUX_OPEN_MAX && descriptors_.contains(lowest)) ++lowest;
  if (lowest >= LINUX_OPEN_MAX) refuse_with(EMFILE);
  return descriptors_.emplace(lowest, std::move(entry)).first->first;
}

std::int64_t ProcessFiles::control(Arguments arguments) {
  Entry& entry = entry_of(arguments[0]);
  const ProcessFile& file = *entry.file;
  switch (arguments[1]) {
    case F_DUPFD:
    case F_DUPFD_CLOEXEC:
      return add({entry.file, arguments[1] == F_DUPFD_CLOEXEC}, arguments[2]);
    case F_GETFD:
      return entry.closes_on_exec ? FD_CLOEXEC : 0;
    case F_SETFD:
      entry.closes_on_exec = (arguments[2] & FD_CLOEXEC) != 0;
      return 0;
    case F_GETFL:
      return file.host ? checked(fcntl(*file.host, F_GETFL)) & (O_ACCMODE | O_APPEND) : O_RDWR;
    case F_SETFL:
      return file.host ? checked(fcntl(*file.host, F_SETFL, O_NONBLOCK | (arguments[2] & O_APPEND))) : 0;
    default:
      return lock(host_descriptor(arguments[0], EINVAL), arguments[1], arguments[2]);
  }
}

// All ranks are one process of this machine, so their locks have to belong to the open files.
std::int64_t ProcessFiles::lock(int file, std::uint64_t command, std::uint64_t address) const {
  const bool asks = command == F_GETLK || command == F_OFD_GETLK;
  const bool waits = command == F_SETLKW || command == F_OFD_SETLKW;
  if (!asks && !waits && command != F_SETLK && command != F_OFD_SETLK) refuse_with(EINVAL);
  auto range = memory_.get<struct flock>(address);
  range.l_pid = 0;
  if (would_wait(fcntl(file, asks ? F_OFD_GETLK : F_OFD_SETLK, &range))) return waits ? WEIR_CALL_LATER : -EAGAIN;
  if (asks) memory_.put(address, range);
  return 0;
}

// ---- Facts about files. Those that depend on this machine are left out, so that a run repeats.

std::int64_t ProcessFiles::describe(const struct stat& status, std::uint64_t address) const {
  constexpr std::int64_t kBlockBytes = 512;
  GuestStatus shown{.inode = outside_.files.number_of(status), .mode = status.st_mode, .block_bytes = WEIR_PAGE_BYTES};
  shown.size = S_ISREG(status.st_mode) || S_ISLNK(status.st_mode) ? status.st_size : 0;
  shown.blocks = (shown.size + kBlockBytes - 1) / kBlockBytes;
  memory_.put(address, shown);
  return 0;
}

// The console is the same to a program wherever the user has redirected it. With this number, glibc flushes each line.
std::int64_t ProcessFiles::describe(const ProcessFile& file, std::uint64_t address) const {
  constexpr std::uint64_t kPseudoTerminal = 136 << 8;
  if (!file.host) {
    memory_.put(address, GuestStatus{.device = 2,
                                     .inode = static_cast<std::uint64_t>(file.kind) + 1,
                                     .mode = S_IFCHR | S_IRUSR | S_IWUSR,
                                     .special_device = {kPseudoTerminal},
                                     .block_bytes = 1024});
    return 0;
  }
  struct stat status{};
  checked(fstat(*file.host, &status));
  return describe(status, address);
}

std::int64_t ProcessFiles::list(ProcessFile& folder, std::uint64_t address, std::uint32_t room) const {
  if (!folder.is_folder()) refuse_with(ENOTDIR);
  std::int64_t used = 0;
  for (; folder.entries_read < folder.entries.size(); ++folder.entries_read) {
    const auto& [name, status] = folder.entries[folder.entries_read];
    dirent64 entry{
        outside_.files.number_of(status),
        static_cast<off64_t>(folder.entries_read + 1),
        static_cast<unsigned short>((offsetof(dirent64, d_name) + name.size() + sizeof address) & -sizeof address),
        static_cast<unsigned char>(IFTODT(status.st_mode)),
        {}};
    name.copy(entry.d_name, NAME_MAX);
    if (used + entry.d_reclen > room) return used != 0 ? used : -EINVAL;
    memory_.write(address + used, &entry, entry.d_reclen);
    used += entry.d_reclen;
  }
  return used;
}

std::int64_t ProcessFiles::resize(const ProcessFile& file, std::int64_t size) {
  if (!file.host) refuse_with(EINVAL);
  if (!outside_.files.admit_hole(*file.host, size)) refuse_with(EDQUOT);
  return checked(ftruncate(*file.host, size));
}

std::int64_t ProcessFiles::map(Arguments arguments) {
  const bool is_shared = (arguments[3] & MAP_SHARED) != 0;
  const auto mode = checked(fcntl(host_descriptor(arguments[4], ENODEV), F_GETFL)) & O_ACCMODE;
  if (file_of(arguments[4]).is_folder()) refuse_with(ENODEV);
  if (mode == O_WRONLY || (is_shared && (arguments[2] & PROT_WRITE) != 0 && mode != O_RDWR)) refuse_with(EACCES);
  if (arguments[5] % WEIR_PAGE_BYTES != 0 || arguments[5] > INT64_MAX / 2) refuse_with(EINVAL);
  mapped_.map(iss::AddressRange::of(arguments[0], arguments[1]), entry_of(arguments[4]).file, arguments[5], is_shared);
  return 0;
}

}  // namespace weir
