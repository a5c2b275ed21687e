#include <algorithm>
#include <array>
#include <vector>

#include "jobs/images/image_files.hpp"

namespace vpusim::jobs {
namespace {

/// Rises from 0 to 255 and falls again over each 512.
int64_t triangle(int64_t phase) { return phase % 512 < 256 ? phase % 256 : 255 - phase % 256; }

/// The same wave with flat tops, and so with soft edges to sharpen.
int64_t softSquare(int64_t phase) { return std::clamp<int64_t>((triangle(phase) - 128) * 3 + 128, 48, 208); }

/// Six panels of 256 x 256, which repeat.
constexpr int64_t kChartWidth = 768, kChartHeight = 512, kLevels = 256;

int64_t chartAt(int64_t x, int64_t y) {
  const int64_t u = x % 256;
  const int64_t v = y % 256;
  const int64_t radiusSquared = (u - 128) * (u - 128) + (v - 128) * (v - 128);
  switch (x / 256 % 3 + 3 * (y / 256 % 2)) {
    case 0: return 32 + triangle(radiusSquared / 2) * 3 / 4;
    case 1: return (softSquare(u * 8) - 128) * (softSquare(v * 8) - 128) / 80 + 128;
    case 2: return v < 128 ? u : u / 32 * 36;
    case 3: return softSquare(u * u / 3 + v * 2);
    case 4: return std::clamp<int64_t>((radiusSquared - 8000) / 8 + 128, 40, 215);
    default: return u % 16 == 8 && v % 16 == 8 ? 255 : (u + v) % 64 == 0 ? 0 : 96 + (u * 7 + v * v * 13) % 48;
  }
}

/// It is drawn once, as each trial of a job fills its buffers anew.
const std::vector<uint8_t>& wholeChart() {
  static const std::vector<uint8_t> kChart = [] {
    std::vector<uint8_t> chart;
    chart.reserve(kChartWidth * kChartHeight);
    for (int64_t y = 0; y < kChartHeight; ++y) {
      for (int64_t x = 0; x < kChartWidth; ++x) chart.push_back(static_cast<uint8_t>(chartAt(x, y)));
    }
    return chart;
  }();
  return kChart;
}

}  // namespace

Image testChart(const ImageShape& shape) {
  Image image(shape);
  const auto [least, most] = rangeOf(shape.type);
  const bool isFloat = shape.type == ElementType::F32;
  const double step = isFloat ? 1.0 / 255 : (most - least) / 255;
  const int64_t elementBytes = bytesOf(shape.type), pixelBytes = shape.channels * elementBytes;
  Image levels({.width = kLevels, .height = 1, .type = shape.type});
  for (int64_t level = 0; level < kLevels; ++level)
    levels.set(level, (isFloat ? 0 : least) + step * static_cast<double>(level));
  const uint8_t* const elements = levels.row(0);
  const uint8_t* const chart = wholeChart().data();
  const int64_t width = std::min(shape.width, kChartWidth);
  std::array<uint8_t, kChartWidth> turned{};
  for (int64_t y = 0; y < std::min(shape.height, kChartHeight); ++y) {
    for (int64_t channel = 0; channel < shape.channels; ++channel) {
      const uint8_t* const line = chart + (y + 37 * channel) % kChartHeight * kChartWidth;
      std::rotate_copy(line, line + 85 * channel % kChartWidth, line + kChartWidth, turned.begin());
      for (int64_t byte = 0; byte < elementBytes; ++byte) {
        uint8_t* const to = image.row(y) + channel * elementBytes + byte;
        for (int64_t x = 0; x < width; ++x)
          to[x * pixelBytes] = elements[turned[static_cast<size_t>(x)] * elementBytes + byte];
      }
    }
    for (int64_t x = kChartWidth; x < shape.width; x += kChartWidth)
      std::copy_n(image.row(y), std::min(kChartWidth, shape.width - x) * pixelBytes,
                  image.row(y) + x * pixelBytes);
  }
  for (int64_t y = kChartHeight; y < shape.height; ++y)
    std::copy_n(image.row(y % kChartHeight), shape.rowBytes(), image.row(y));
  return image;
}

}  // namespace vpusim::jobs
