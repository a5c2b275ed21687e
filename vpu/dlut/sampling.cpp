#include "vpu/dlut/sampling.hpp"

#include <algorithm>
#include <cstring>
#include <span>
#include <type_traits>
#include <utility>

#include <fmt/format.h>

#include "support/errors.hpp"
#include "support/host_vectors.hpp"

namespace vpusim::vpu {
namespace {

constexpr int64_t kMostLookups = 1 << 20;
constexpr uint32_t kIndexGroupBytes = 32;

class Sampler {
 public:
  Sampler(const isa::Vmem& vmem, uint32_t address, ReadGroups& reads)
      : vmem_(vmem), address_(address), task_(readTask()), reads_(reads) {
    const bool sizesAreSound = (task_.entryBytes == 1 || task_.entryBytes == 2 || task_.entryBytes == 4) &&
                               (task_.indexBytes == 2 || task_.indexBytes == 4);
    const bool hasTiles = task_.indexing >= abi::kTileCorners;
    if (!sizesAreSound || task_.fractionBits < 0 || task_.fractionBits > 31 || task_.transposition < 0 ||
        (hasTiles && (task_.tileWidth < 1 || task_.columns < task_.tileWidth))) {
      fail("was never set up, or has been overwritten");
    }
    if (task_.columns < 0 || task_.rows < 0 ||
        std::max(int64_t{task_.columns}, int64_t{1}) * task_.rows > kMostLookups)
      fail(fmt::format("has more than {} lookups", kMostLookups));
    reads_.start(static_cast<uint32_t>(task_.entryBytes));
    result_.next = task_.next;
    result_.bytes.reserve(static_cast<size_t>(int64_t{task_.rows} * task_.columns * task_.entryBytes));
  }

  Sampling run() {
    for (int64_t row = 0; row < task_.rows; ++row) {
      const auto lookUpEach =
          task_.indexing >= abi::kTileCorners ? &Sampler::lookUpTile : &Sampler::lookUpRow;
      if (task_.columns > 0) (this->*lookUpEach)(row);
    }
    result_.portCycles[static_cast<size_t>(isa::Port::Read)] = reads_.finish();
    const auto lookups = static_cast<uint64_t>(int64_t{task_.rows} * task_.columns);
    const uint64_t indexBytes =
        task_.indexing >= abi::kTileCorners
            ? 0
            : lookups * static_cast<uint64_t>(task_.indexBytes) * (task_.indexing == abi::kIndices1D ? 1 : 2);
    portOf(isa::Port::Read, task_.indices) += ceilDiv<uint64_t>(indexBytes, kVmemLineBytes);
    portOf(isa::Port::Write, task_.output) +=
        ceilDiv<uint64_t>(lookups * static_cast<uint64_t>(task_.entryBytes), kVmemLineBytes);
    return std::move(result_);
  }

 private:
  /// Consecutive lookups of one row, by their indices.
  struct Batch {
    static constexpr size_t kMost = ReadGroups::kMostAtOnce / 4;

    int64_t row = 0, column = 0;
    size_t count = 0;
    std::array<uint32_t, kMost> x, y;
  };

  [[nodiscard]] abi::SamplerLayout readTask() const {
    abi::SamplerLayout task{};
    std::memcpy(&task, at(address_, sizeof task, "task"), sizeof task);
    return task;
  }

  [[noreturn]] void fail(const std::string& cause) const {
    throw Fault(FaultKind::BadAddress, fmt::format("the DLUT task at {:#x} {}", address_, cause));
  }

  [[nodiscard]] const uint8_t* at(int64_t address, size_t bytes, const char* what) const {
    if (address < 0 || address > UINT32_MAX ||
        !vmem_.holds(static_cast<uint32_t>(address), static_cast<uint32_t>(bytes)))
      failOutside(what, address);
    return &vmem_[static_cast<size_t>(address)];
  }

  [[noreturn, gnu::noinline]] void failOutside(const char* what, int64_t address) const {
    fail(fmt::format("has its {} at {:#x}, outside VMEM", what, address));
  }

  [[nodiscard]] int64_t read(int64_t address, int bytes, const char* what) const {
    // VMEM has a spare line at its end.
    uint32_t bits = 0;
    std::memcpy(&bits, at(address, static_cast<size_t>(bytes), what), sizeof bits);
    return bits & UINT32_MAX >> (32 - 8 * bytes);
  }

  uint64_t& portOf(isa::Port port, uint32_t address) {
    return result_.portCycles.at(static_cast<size_t>(port)).at(address / kSuperbankStride % kMaxSuperbanks);
  }

  [[nodiscard]] int64_t index(int64_t number) const {
    return read(task_.indices + number * task_.indexBytes, task_.indexBytes, "indices");
  }

  void lookUpRow(int64_t row) {
    const int64_t group =
        task_.indexing == abi::kIndices2D ? 1 : kIndexGroupBytes / static_cast<uint32_t>(task_.indexBytes);
    const bool hasY = task_.indexing != abi::kIndices1D;
    Batch batch{.row = row};
    for (int64_t column = 0; column < task_.columns; ++column) {
      const int64_t position = row * task_.indexPitch + column;
      const int64_t first = hasY ? 2 * position - (column & (group - 1)) : position;
      const int64_t x = index(first);
      add(batch, x, hasY ? index(first + group) : 0);
    }
    lookUpAll(batch);
  }

  void lookUpTile(int64_t row) {
    const bool hasSteps = task_.indexing == abi::kTileCornersAndSteps;
    std::array<int64_t, 2> corner{}, step{};
    for (size_t axis = 0; axis < corner.size(); ++axis) {
      const int64_t first = row * (hasSteps ? 4 : 2) + static_cast<int64_t>(axis);
      corner[axis] = index(first);
      step[axis] = hasSteps ? index(first + 2) : int64_t{1} << task_.fractionBits;
    }
    const size_t inner = task_.walksColumns != 0 ? 1 : 0;
    const int64_t length = task_.walksColumns != 0 ? task_.columns / task_.tileWidth : task_.tileWidth;
    Batch batch{.row = row};
    std::array<int64_t, 2> across{}, down{};
    across[inner] = step[inner];
    down[1 - inner] = step[1 - inner];
    for (int64_t left = task_.columns; left > 0; left -= length, corner[0] += down[0], corner[1] += down[1]) {
      addLine(batch, corner, across, static_cast<size_t>(std::min(left, length)));
    }
    lookUpAll(batch);
  }

  void add(Batch& batch, int64_t indexX, int64_t indexY) {
    batch.x[batch.count] = static_cast<uint32_t>(indexX + task_.x_offset);
    batch.y[batch.count] = static_cast<uint32_t>(indexY + task_.y_offset);
    if (++batch.count == Batch::kMost) lookUpAll(batch);
  }

  void addLine(Batch& batch, std::array<int64_t, 2> start, std::array<int64_t, 2> step, size_t count) {
    auto x = static_cast<uint32_t>(start[0] + task_.x_offset),
         y = static_cast<uint32_t>(start[1] + task_.y_offset);
    while (count > 0) {
      const size_t end = std::min(batch.count + count, Batch::kMost);
      for (size_t i = batch.count; i < end; ++i) {
        batch.x[i] = std::exchange(x, x + static_cast<uint32_t>(step[0]));
        batch.y[i] = std::exchange(y, y + static_cast<uint32_t>(step[1]));
      }
      count -= end - std::exchange(batch.count, end);
      if (end == Batch::kMost) lookUpAll(batch);
    }
  }

  [[nodiscard]] bool isInRange(int64_t x, int64_t y) const {
    return x <= task_.x_int_limit && y <= task_.y_int_limit;
  }

  /// A wider pitch may hold one more column and row for blends, as in NVIDIA's image resize.
  [[nodiscard]] bool endsAtItsLimits() const {
    return task_.indexing != abi::kIndices1D && int64_t{task_.tablePitch} == int64_t{task_.x_int_limit} + 1;
  }

  [[nodiscard]] int64_t asEntry(int64_t bits) const {
    const int spare = 64 - 8 * task_.entryBytes;
    const uint64_t high = static_cast<uint64_t>(bits) << spare;
    return task_.entriesAreSigned != 0 ? static_cast<int64_t>(high) >> spare
                                       : static_cast<int64_t>(high >> spare);
  }

  int64_t entry(int64_t row, int64_t x, int64_t y) {
    if (!isInRange(x, y) && endsAtItsLimits()) return asEntry(task_.outOfRangeValue);
    const int64_t address = task_.table + row * task_.tableAdvance +
                            (y * (task_.tablePitch & INT32_MAX) + x) % (int64_t{1} << 32) * task_.entryBytes;
    const int64_t bits = read(address, task_.entryBytes, "table");
    reads_.add(1)[0] = static_cast<uint32_t>(address);
    return asEntry(bits);
  }

  [[nodiscard]] bool interpolates() const { return task_.fraction == abi::kInterpolate; }
  [[nodiscard]] bool blendsRows() const { return interpolates() && task_.indexing != abi::kIndices1D; }
  [[nodiscard]] int64_t half() const { return (int64_t{1} << task_.fractionBits) / 2; }
  [[nodiscard]] int64_t whole(uint32_t index) const {
    return (index + (task_.fraction == abi::kRound ? half() : 0)) >> task_.fractionBits;
  }

  /// Each blend is rounded to a whole entry, as in the references of NVIDIA's image resize and remap. `Wide`
  /// has room for an entry and a fraction. The terms may overflow it, but their sum does not.
  template <class Wide>
  static Wide blend(Wide from, Wide to, uint32_t index, int bits) {
    using Bits = std::make_unsigned_t<Wide>;
    const Bits one = Bits{1} << bits, first = static_cast<Bits>(from);
    return static_cast<Wide>((first << bits) + (static_cast<Bits>(to) - first) * (index & (one - 1)) +
                             one / 2) >>
           bits;
  }

  void lookUp(int64_t row, int64_t column, uint32_t indexX, uint32_t indexY) {
    const int64_t x = whole(indexX), y = whole(indexY);
    const bool inRange = isInRange(x, y);
    if (!inRange && task_.skipsOutOfRange != 0) return;

    int64_t value = task_.outOfRangeValue;
    if (inRange && !interpolates()) {
      value = entry(row, x, y);
    } else if (inRange) {
      const auto across = [&](int64_t line) {
        const int64_t left = entry(row, x, line);
        return blend(left, entry(row, x + 1, line), indexX, task_.fractionBits);
      };
      value = across(y);
      if (blendsRows()) value = blend(value, across(y + 1), indexY, task_.fractionBits);
    }
    put(row, column, &value, 1);
  }

  /// The next `count` outputs of the row.
  [[gnu::noinline]] void put(int64_t row, int64_t column, const void* entries, int64_t count) {
    const int64_t run = task_.transposition;
    const auto* bytes = static_cast<const uint8_t*>(entries);
    while (count > 0) {
      const int64_t place = run == 0 ? row * task_.outputPitch + column
                                     : column / run * task_.outputPitch + row * run + column % run;
      const int64_t address = task_.output + place * task_.entryBytes;
      int64_t together = run == 0 ? count : std::min(count, run - column % run);
      if (!holds(address, address + together * task_.entryBytes)) together = 1;
      const auto size = static_cast<uint32_t>(together * task_.entryBytes);
      static_cast<void>(at(address, size, "output"));
      const auto start = static_cast<uint32_t>(address);
      if (result_.outputs.empty() || result_.outputs.back().end != start)
        result_.outputs.push_back({start, start});
      result_.outputs.back().end += size;
      result_.bytes.insert(result_.bytes.end(), bytes, bytes + size);
      bytes += size;
      column += together;
      count -= together;
    }
  }

  [[nodiscard]] bool holds(int64_t first, int64_t end) const {
    return first >= 0 && end <= UINT32_MAX && end - first <= vmem_.superbankBytes &&
           vmem_.holds(static_cast<uint32_t>(first), static_cast<uint32_t>(end - first));
  }

  /// Whether every entry that the batch needs is in the table, and in VMEM.
  [[nodiscard]] bool isPlain(const Batch& batch) const {
    uint32_t mostX = 0, mostY = 0;
    for (size_t i = 0; i < batch.count; ++i) {
      mostX = std::max(mostX, batch.x[i]);
      mostY = std::max(mostY, batch.y[i]);
    }
    const int64_t x = whole(mostX) + (interpolates() ? 1 : 0), y = whole(mostY) + (blendsRows() ? 1 : 0);
    if (!isInRange(whole(mostX), whole(mostY)) || (!isInRange(x, y) && endsAtItsLimits())) return false;
    const int64_t table = task_.table + batch.row * task_.tableAdvance;
    const int64_t entries = y * (task_.tablePitch & INT32_MAX) + x + 1;
    return entries <= UINT32_MAX && holds(table, table + entries * task_.entryBytes);
  }

  /// `lookUp` for a plain batch, in which each lookup has this many reads. It goes in stages, of which the
  /// host can vectorize all but the fetches.
  template <class Entry, class Wide, size_t Reads>
  void lookUpPlain(const Batch& batch) {
    constexpr uint32_t kRight = sizeof(Entry);
    const auto table = static_cast<uint32_t>(task_.table + batch.row * task_.tableAdvance);
    const uint32_t below = (task_.tablePitch & INT32_MAX) * kRight;
    const int bits = task_.fractionBits;
    const size_t count = batch.count;
    uint32_t* __restrict const reads = reads_.add(count * Reads).data();
    for (size_t i = 0; i < count; ++i) {
      const uint32_t x = batch.x[i], y = batch.y[i];
      const uint32_t address = Reads == 1
                                   ? table + static_cast<uint32_t>(whole(y) * below + whole(x) * kRight)
                                   : table + (y >> bits) * below + (x >> bits) * kRight;
      for (uint32_t read = 0; read < Reads; ++read)
        reads[i * Reads + read] = address + read % 2 * kRight + read / 2 * below;
    }

    // Neighbours in a row are fetched together.
    constexpr size_t kRows = (Reads + 1) / 2, kAcross = Reads / kRows;
    std::array<std::array<Entry, Batch::kMost * kAcross>, kRows> entries;
    for (size_t i = 0; i < count; ++i) {
      for (size_t row = 0; row < kRows; ++row)
        std::memcpy(&entries[row][i * kAcross], &vmem_[reads[i * Reads + row * kAcross]], kAcross * kRight);
    }
    if constexpr (Reads == 1)
      return put(batch.row, batch.column, entries[0].data(), static_cast<int64_t>(count));

    std::array<Entry, Batch::kMost> values;
    for (size_t i = 0; i < count; ++i) {
      const auto across = [&](const auto& row) {
        return blend<Wide>(row[2 * i], row[2 * i + 1], batch.x[i], bits);
      };
      Wide value = across(entries.front());
      if constexpr (kRows == 2) value = blend(value, across(entries.back()), batch.y[i], bits);
      values[i] = static_cast<Entry>(value);
    }
    put(batch.row, batch.column, values.data(), static_cast<int64_t>(count));
  }

  template <class Entry>
  void lookUpPlain(const Batch& batch) {
    if (!interpolates()) return lookUpPlain<std::make_unsigned_t<Entry>, int64_t, 1>(batch);
    if constexpr (std::is_unsigned_v<Entry>) {
      if (task_.entriesAreSigned != 0) return lookUpPlain<std::make_signed_t<Entry>>(batch);
    }
    using Word = std::conditional_t<std::is_signed_v<Entry>, int32_t, uint32_t>;
    if (8 * task_.entryBytes + task_.fractionBits > 32)
      return blendsRows() ? lookUpPlain<Entry, int64_t, 4>(batch) : lookUpPlain<Entry, int64_t, 2>(batch);
    blendsRows() ? lookUpPlain<Entry, Word, 4>(batch) : lookUpPlain<Entry, Word, 2>(batch);
  }

  [[gnu::noinline]] void lookUpSingly(const Batch& batch) {
    for (size_t i = 0; i < batch.count; ++i)
      lookUp(batch.row, batch.column + static_cast<int64_t>(i), batch.x[i], batch.y[i]);
  }

  /// The batch then starts after them.
  [[gnu::noinline]] void lookUpAll(Batch& batch) {
    withWideVectors([&] {
      if (batch.count == 0 || !isPlain(batch)) return lookUpSingly(batch);
      if (task_.entryBytes == 1) lookUpPlain<uint8_t>(batch);
      if (task_.entryBytes == 2) lookUpPlain<uint16_t>(batch);
      if (task_.entryBytes == 4) lookUpPlain<uint32_t>(batch);
    });
    batch.column += static_cast<int64_t>(std::exchange(batch.count, 0));
  }

  const isa::Vmem& vmem_;
  uint32_t address_;
  abi::SamplerLayout task_;
  ReadGroups& reads_;
  Sampling result_;
};

}  // namespace

Sampling sample(const isa::Vmem& vmem, uint32_t address, ReadGroups& reads) {
  return Sampler(vmem, address, reads).run();
}

}  // namespace vpusim::vpu
