// Takes a multipart/form-data body apart as it comes, holding only a part's head. Errors are InvalidInput.
#pragma once

#include <string>
#include <string_view>

namespace henge::http {

struct FormPart {
  std::string name{};
  /// Empty for a field that is no file.
  std::string fileName{};
};

class FormSink {
 public:
  virtual ~FormSink() = default;

  virtual void beginPart(FormPart part) = 0;
  virtual void write(std::string_view bytes) = 0;
  virtual void endPart() = 0;
};

class MultipartParser {
 public:
  /// The sink must outlive this.
  MultipartParser(std::string_view contentType, FormSink& sink);

  void take(std::string_view bytes);
  /// Throws unless the form was whole.
  void finish() const;

 private:
  enum class Place : std::uint8_t { Preamble, Head, Content, End };

  /// These drop what they have used from `rest`, and are false if they need more.
  bool takeContent(std::string_view& rest);
  bool takeHead(std::string_view& rest);

  FormSink& sink_;
  std::string delimiter_;
  Place place_ = Place::Preamble;
  /// The first boundary needs no line before it.
  std::string held_ = "\r\n";
};

}  // namespace henge::http
