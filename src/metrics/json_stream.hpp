// JSON values, one after another, taken in pieces. nlohmann's parser pulls its input, so it cannot wait for
// the next piece.
#pragma once

#include <poolwright/model/origin.hpp>

#include <cstdint>
#include <string>
#include <string_view>

#include "metrics/formats.hpp"

namespace poolwright {

class JsonStream : public MetricsFormat {
 public:
  explicit JsonStream(const std::string& file) : place_{file, 1} {}

  void take(std::string_view bytes) final;
  void finish() override;

 protected:
  virtual void on_open(char bracket) = 0;
  virtual void on_close() = 0;
  virtual void on_key(std::string_view key) = 0;
  /// A string without its quotes and escapes, or a number or word as written.
  virtual void on_scalar(std::string_view text) = 0;
  /// Offered the text at each `[` in a list. May consume whole items, with the commas between them but no
  /// line breaks, and return their length.
  virtual std::size_t take_items(std::string_view text) = 0;

  /// Of the latest token.
  const Place& place();
  [[noreturn]] void refuse(std::string code, std::string message, std::string remedy);

 private:
  enum class Next { value, value_or_close, key, key_or_close, colon, comma_or_close };

  /// Both return the length consumed. The second gives 0 if the token goes on beyond the text.
  std::size_t take_tokens(std::string_view text);
  std::size_t take_token(std::string_view text);
  std::size_t take_string(std::string_view text);
  std::size_t take_word(std::string_view text);
  void take_closing(char bracket);
  void expect(bool holds, std::string_view found);
  [[nodiscard]] bool wants_value() const { return next_ == Next::value || next_ == Next::value_or_close; }
  void end_value() { next_ = open_.empty() ? Next::value : Next::comma_or_close; }

  Place place_;
  std::int64_t column_ = 1;
  std::string partial_;  ///< A token that the last piece ended in.
  std::string open_;     ///< The brackets that are not yet closed.
  Next next_ = Next::value;
};

}  // namespace poolwright
