#include "support/input/files.hpp"

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <fcntl.h>
#include <memory>
#include <random>
#include <unistd.h>
#include <utility>

#include <fmt/format.h>

#include "support/digest.hpp"
#include "support/errors.hpp"
#include "support/input/text.hpp"

namespace vpusim {
namespace {

namespace fs = std::filesystem;

struct FileCloser {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using FileHandle = std::unique_ptr<std::FILE, FileCloser>;

[[noreturn]] void failOnFile(std::string_view verb, const fs::path& path, int error) {
  throw InputError(fmt::format("cannot {} {}: {}", verb, path.string(), std::strerror(error)));
}

/// Holds back Ctrl-C and the like, which would otherwise strand a temporary file.
class DeferredSignals {
 public:
  DeferredSignals() {
    sigset_t held;
    sigemptyset(&held);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGXFSZ}) sigaddset(&held, signal);
    pthread_sigmask(SIG_BLOCK, &held, &before_);
  }
  ~DeferredSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }
  DeferredSignals(const DeferredSignals&) = delete;
  DeferredSignals& operator=(const DeferredSignals&) = delete;

 private:
  sigset_t before_{};
};

}  // namespace

std::string readFile(const fs::path& path, Bytes limit) {
  const FileHandle file(std::fopen(path.c_str(), "rb"));
  if (!file) failOnFile("read", path, errno);
  const auto requireWithinLimit = [&](uint64_t size) {
    if (size <= limit.count()) return;
    throw InputError(fmt::format("{} is larger than the limit of {}", path.string(), formatBytes(limit)));
  };

  std::string bytes;
  std::error_code sizeUnknown;
  const uint64_t size = fs::file_size(path, sizeUnknown);
  if (!sizeUnknown) {
    requireWithinLimit(size);
    bytes.reserve(size);
  }
  std::array<char, 1 << 16> chunk;
  while (std::feof(file.get()) == 0) {
    const size_t count = std::fread(chunk.data(), 1, chunk.size(), file.get());
    if (std::ferror(file.get()) != 0) failOnFile("read", path, errno);
    requireWithinLimit(bytes.size() + count);
    bytes.append(chunk.data(), count);
  }
  return bytes;
}

void writeCheckedFile(const fs::path& path, std::string_view content) {
  writeFile(path, fmt::format("{}\n{}", digestOf(content), content));
}

std::string readCheckedFile(const fs::path& path, Bytes limit) {
  std::string bytes = readFile(path, limit);
  const size_t start = bytes.find('\n') + 1;
  if (!bytes.starts_with(fmt::format("{}\n", digestOf(std::string_view(bytes).substr(start)))))
    throw InputError(path.string() + " is damaged");
  bytes.erase(0, start);
  return bytes;
}

std::string readTextFile(const fs::path& path, Bytes limit) {
  std::string text = decodeText(readFile(path, limit));
  if (text.find('\0') != std::string::npos) {
    throw InputError(fmt::format("{} is not a text file", path.string()));
  }
  return text;
}

OutputFile::OutputFile(fs::path path) : path_(std::move(path)) {
  std::error_code error;
  if (fs::exists(path_, error) && !fs::is_regular_file(path_, error)) {
    file_ = std::fopen(path_.c_str(), "wbe");
  } else {
    target_ = fs::weakly_canonical(fs::absolute(path_), error);
    if (!error) fs::create_directories(target_.parent_path(), error);
    if (error) failOnFile("write", path_, error.value());
    // Processes on several hosts may share the folder.
    temporary_ =
        target_.parent_path() / fmt::format(".vpusim-{}-{:x}.part", gettid(), std::random_device()());
    // A file without a name vanishes with the process. Not every file system has them.
    const int nameless = open(target_.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    hasName_ = nameless < 0;
    file_ = hasName_ ? std::fopen(temporary_.c_str(), "wbe") : fdopen(nameless, "wb");
  }
  if (file_ == nullptr) failOnFile("write", path_, errno);
}

OutputFile::~OutputFile() {
  if (file_ != nullptr) std::fclose(file_);
  if (hasName_) unlink(temporary_.c_str());
}

void OutputFile::write(std::string_view text) {
  if (!text.empty() && std::fwrite(text.data(), 1, text.size(), file_) != text.size())
    failOnFile("write", path_, errno);
  size_ += Bytes(text.size());
}

void OutputFile::commit() {
  const DeferredSignals deferred;
  if (std::fflush(file_) != 0) failOnFile("write", path_, errno);
  if (!target_.empty() && !hasName_) {
    const std::string opened = fmt::format("/proc/self/fd/{}", fileno(file_));
    hasName_ = linkat(AT_FDCWD, opened.c_str(), AT_FDCWD, temporary_.c_str(), AT_SYMLINK_FOLLOW) == 0;
    if (!hasName_) failOnFile("write", path_, errno);
  }
  if (std::fclose(std::exchange(file_, nullptr)) != 0) failOnFile("write", path_, errno);
  if (hasName_ && std::rename(temporary_.c_str(), target_.c_str()) != 0) failOnFile("write", path_, errno);
  hasName_ = false;
}

void writeFile(const fs::path& path, std::span<const std::string_view> parts) {
  OutputFile file(path);
  for (const std::string_view part : parts) file.write(part);
  file.commit();
}

void writeFile(const fs::path& path, std::string_view contents) { writeFile(path, std::span(&contents, 1)); }

}  // namespace vpusim
