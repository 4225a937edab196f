// Unicode decoding and normalisation through ICU. All returned strings are UTF-8.
#pragma once

#include <string>

namespace clinic {

/// Decodes `bytes` in the encoding of their byte order mark, or as UTF-8 if there is none. Throws
/// Error if they are not valid text in that encoding.
std::string decode_text(const std::string& bytes);

/// Replaces invalid UTF-8, and the two non-characters that XML forbids, with U+FFFD.
std::string to_valid_utf8(const std::string& bytes);

/// Returns a path as UTF-8. A component that is not UTF-8 is read as code page 437, as the zip
/// format specifies. That has a character for every byte, so different names stay different.
std::string decode_file_name(const std::string& bytes);

/// Returns the characters of `text` that are not ASCII, in their composed form.
std::string get_non_ascii(const std::string& text);

/// Removes leading and trailing Unicode whitespace.
std::string trim_whitespace(const std::string& text);

/// Applies NFKC case folding, so that strings compare equal regardless of case and composition.
std::string fold_case(const std::string& text);

/// Like fold_case(), but keeps only letters and digits, without accents.
std::string fold_name(const std::string& text);

/// Keeps the letters, digits and underscores of `text`, and replaces each run of other characters
/// between them with a dash. The result is truncated to about 60 characters.
std::string to_file_name(const std::string& text);

}  // namespace clinic
