// A channel's share of the buffers for reads or for writes, which limits its requests in flight.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "sim/memory/fine_time.hpp"

namespace vpusim::dma {

/// Each request holds a buffer until its answer comes, and the buffers are used in turn.
class RequestBuffers {
 public:
  /// The time of an answer that a bus has yet to give.
  static constexpr FineTime kUnknown = FineTime::max();

  explicit RequestBuffers(int64_t count = 1)
      : freeAt_(static_cast<size_t>(count)), count_(static_cast<uint32_t>(count)) {}

  [[nodiscard]] int64_t count() const { return count_; }
  [[nodiscard]] FineTime nextFree() const { return freeAt_[next_]; }

  /// Takes the next until that time. Returns a handle for `answer`.
  uint32_t take(FineTime until) {
    freeAt_[next_] = until;
    return std::exchange(next_, next_ + 1 == count_ ? 0 : next_ + 1);
  }
  /// For a buffer that was taken until `kUnknown`.
  void answer(uint32_t handle, FineTime time) { freeAt_[handle] = time; }

  /// Takes many in a row, with its place in the host's registers.
  class Series {
   public:
    explicit Series(RequestBuffers& buffers) : buffers_(buffers), next_(&buffers.freeAt_[buffers.next_]) {}
    ~Series() { buffers_.next_ = static_cast<uint32_t>(next_ - buffers_.freeAt_.data()); }
    Series(const Series&) = delete;
    Series& operator=(const Series&) = delete;

    [[nodiscard]] FineTime nextFree() const { return *next_; }
    void take(FineTime until) {
      *next_++ = until;
      if (next_ == std::to_address(buffers_.freeAt_.end())) [[unlikely]]
        next_ = buffers_.freeAt_.data();
    }
    /// Takes one, for so long, for each of `most` requests `step` apart from `at` on. It stops at `end`, or
    /// before one that would have to wait, and returns how many it has taken.
    int64_t takeInTime(FineTime at, FineTime step, FineTime end, FineTime holding, int64_t most) {
      int64_t taken = 0;
      for (; taken < most && at < end && nextFree() <= at; ++taken, at += step) take(at + holding);
      return taken;
    }

   private:
    RequestBuffers& buffers_;
    FineTime* next_;
  };

 private:
  std::vector<FineTime> freeAt_;
  uint32_t count_, next_ = 0;
};

}  // namespace vpusim::dma
