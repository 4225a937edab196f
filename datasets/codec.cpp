#include "datasets/codec.hpp"

#include <leptonica/allheaders.h>

#include <memory>

#include "platform/error.hpp"

namespace clinic {
namespace {

constexpr int64_t kMaxPixels = 64'000'000;
constexpr int kColourDepth = 32;

struct PixDeleter {
  void operator()(PIX* pix) const { pixDestroy(&pix); }
};
using PixHandle = std::unique_ptr<PIX, PixDeleter>;

PixHandle adopt_pix(PIX* pix) {
  if (pix == nullptr) throw Error("the image is corrupt, or an unsupported variant of its format");
  return PixHandle(pix);
}

/// libjpeg warns both about harmless header fields and about truncation. As in Pillow, only
/// truncation is an error: the last scan then has no end marker.
PixHandle read_jpeg(std::string_view file, int reduction) {
  int warning_count = 0;
  PixHandle pix =
      adopt_pix(pixReadMemJpeg(reinterpret_cast<const uint8_t*>(file.data()), file.size(), 0,
                               reduction, &warning_count, L_JPEG_CONTINUE_WITH_BAD_DATA));
  if (warning_count > 0 && file.find("\xFF\xD9", file.rfind("\xFF\xDA")) == std::string_view::npos)
    throw Error("the image is truncated");
  return pix;
}

PixHandle read_pix(std::string_view file, std::optional<int> target_side) {
  constexpr int kMaxReduction = 8;
  [[maybe_unused]] static const int previous_severity = setMsgSeverity(L_SEVERITY_NONE);
  const auto* bytes = reinterpret_cast<const uint8_t*>(file.data());
  int format = IFF_UNKNOWN;
  int width = 0;
  int height = 0;
  if (pixReadHeaderMem(bytes, file.size(), &format, &width, &height, nullptr, nullptr, nullptr) !=
      0)
    throw Error("the file is corrupt, or not a supported {} image", kImageFormats);
  if (int64_t{width} * height > kMaxPixels)
    throw Error("{} by {} exceeds the 64 megapixel limit", width, height);
  if (format != IFF_JFIF_JPEG) return adopt_pix(pixReadMem(bytes, file.size()));
  int reduction = target_side ? kMaxReduction : 1;
  while (reduction > 1 && std::min(width, height) / reduction < 2 * target_side.value())
    reduction /= 2;
  return read_jpeg(file, reduction);
}

}  // namespace

Image decode_image(std::string_view file, std::optional<int> target_side) {
  // The background for transparent pixels. Both black and white drawings remain visible on it.
  constexpr uint32_t kGrey = 0x80808000;
  PixHandle pix = adopt_pix(pixConvertTo32(read_pix(file, target_side).get()));
  if (pixGetSpp(pix.get()) > kChannels) pix = adopt_pix(pixAlphaBlendUniform(pix.get(), kGrey));
  Image image{pixGetWidth(pix.get()), pixGetHeight(pix.get())};
  image.rgb.resize(size_t{kChannels} * image.width * image.height);
  const uint32_t* pixels = pixGetData(pix.get());
  for (size_t i = 0; i < image.rgb.size(); ++i)
    image.rgb[i] = GET_DATA_BYTE(pixels + i / kChannels, i % kChannels);
  return image;
}

std::string encode_jpeg(const Image& image) {
  constexpr int kQuality = 90;
  const PixHandle pix = adopt_pix(pixCreate(image.width, image.height, kColourDepth));
  uint32_t* pixels = pixGetData(pix.get());
  for (size_t i = 0; i < image.rgb.size(); ++i)
    SET_DATA_BYTE(pixels + i / kChannels, i % kChannels, image.rgb[i]);
  uint8_t* bytes = nullptr;
  size_t size = 0;
  if (pixWriteMemJpeg(&bytes, &size, pix.get(), kQuality, /*progressive=*/0) != 0)
    throw Error("cannot encode a JPEG of {} by {}", image.width, image.height);
  const std::unique_ptr<uint8_t, void (*)(void*)> owner(bytes, lept_free);
  return {bytes, bytes + size};
}

}  // namespace clinic
