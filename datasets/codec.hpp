// Image decoding and encoding through Leptonica.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "datasets/image.hpp"

namespace clinic {

constexpr const char* kImageFormats = "JPEG, PNG, WebP, BMP, TIFF or PPM";

/// Decodes the bytes in `file` as one of kImageFormats, detected from the content. Throws Error if
/// the image is corrupt or exceeds 64 megapixels. If `target_side` is given, a much larger JPEG is
/// decoded at reduced resolution.
Image decode_image(std::string_view file, std::optional<int> target_side = {});

std::string encode_jpeg(const Image& image);

}  // namespace clinic
