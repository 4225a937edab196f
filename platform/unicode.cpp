#include "platform/unicode.hpp"

#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include <algorithm>

#include "platform/error.hpp"
#include "platform/files.hpp"

namespace clinic {
namespace {

using icu::UnicodeString;

constexpr const char* kReplacement = "\xEF\xBF\xBD";

std::string to_utf8(const UnicodeString& text) {
  std::string bytes;
  return text.toUTF8String(bytes);
}

UnicodeString normalise(const UnicodeString& text, const icu::Normalizer2* (*form)(UErrorCode&)) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* normaliser = form(status);
  if (normaliser == nullptr) throw Error("cannot load the ICU data: {}", u_errorName(status));
  return normaliser->normalize(text, status);
}

UnicodeString normalise_and_fold(const std::string& text) {
  return normalise(UnicodeString::fromUTF8(text), icu::Normalizer2::getNFKCCasefoldInstance);
}

}  // namespace

std::string decode_text(const std::string& bytes) {
  UErrorCode status = U_ZERO_ERROR;
  const auto size = static_cast<int32_t>(bytes.size());
  int32_t bom_length = 0;
  const char* encoding = ucnv_detectUnicodeSignature(bytes.data(), size, &bom_length, &status);
  std::string text = to_utf8(UnicodeString(bytes.data() + bom_length, size - bom_length,
                                           encoding != nullptr ? encoding : "UTF-8"));
  const size_t invalid_index = std::min(text.find(kReplacement), text.find('\0'));
  if (invalid_index != std::string::npos) {
    throw Error("line {} is not UTF-8 text",
                std::ranges::count(text.substr(0, invalid_index), '\n') + 1);
  }
  return text;
}

std::string to_valid_utf8(const std::string& bytes) {
  const std::string text = to_utf8(UnicodeString::fromUTF8(bytes));
  return replace_all(replace_all(text, "\xEF\xBF\xBE", kReplacement), "\xEF\xBF\xBF", kReplacement);
}

std::string decode_file_name(const std::string& bytes) {
  fs::path decoded;
  for (const fs::path& component : fs::path(bytes)) {
    const std::string& name = component.native();
    decoded /= to_valid_utf8(name) == name ? name : to_utf8(UnicodeString(name.c_str(), "ibm-437"));
  }
  return decoded;
}

std::string get_non_ascii(const std::string& text) {
  std::string composed =
      to_utf8(normalise(UnicodeString::fromUTF8(text), icu::Normalizer2::getNFCInstance));
  std::erase_if(composed, [](unsigned char byte) { return byte < 0x80; });
  return composed;
}

std::string trim_whitespace(const std::string& text) {
  const UnicodeString unicode_text = UnicodeString::fromUTF8(text);
  int32_t start = 0;
  int32_t end = unicode_text.length();
  while (start < end && u_isUWhiteSpace(unicode_text[start]) != 0) ++start;
  while (start < end && u_isUWhiteSpace(unicode_text[end - 1]) != 0) --end;
  return to_utf8(unicode_text.tempSubStringBetween(start, end));
}

std::string fold_case(const std::string& text) { return to_utf8(normalise_and_fold(text)); }

std::string fold_name(const std::string& text) {
  const UnicodeString decomposed =
      normalise(normalise_and_fold(text), icu::Normalizer2::getNFDInstance);
  UnicodeString letters;
  for (int32_t i = 0; i < decomposed.length(); i = decomposed.moveIndex32(i, 1)) {
    if (u_isalnum(decomposed.char32At(i)) != 0) letters.append(decomposed.char32At(i));
  }
  return to_utf8(letters);
}

std::string to_file_name(const std::string& text) {
  constexpr int32_t kMaxLength = 60;  // In UTF-16 units, each up to 3 bytes in UTF-8.
  const UnicodeString unicode_text =
      normalise(UnicodeString::fromUTF8(text), icu::Normalizer2::getNFCInstance);
  UnicodeString name;
  bool needs_separator = false;
  for (int32_t i = 0; i < unicode_text.length() && name.length() < kMaxLength;
       i = unicode_text.moveIndex32(i, 1)) {
    const UChar32 letter = unicode_text.char32At(i);
    if (u_isalnum(letter) == 0 && u_isUAlphabetic(letter) == 0 && letter != '_') {
      needs_separator = name.length() > 0;
      continue;
    }
    if (needs_separator) name.append(u'-');
    name.append(letter);
    needs_separator = false;
  }
  return to_utf8(name);
}

}  // namespace clinic
