#pragma once

#include "io/report/result_view.hpp"

namespace winnow {

/// A result file in words and figures. A damaged one makes it throw std::runtime_error.
class Report {
 public:
  /// Of these traits, or of the first few. Throws an InputError for one that the result lacks.
  Report(const Hdf5& file, std::span<const std::string> traits);

  /// The verdict and the findings, as plain text.
  std::string summary() const;
  /// One page that needs no other file.
  std::string html() const;

 private:
  std::string opening() const;
  std::string figures() const;
  std::string closing() const;

  ResultView result_;
  std::vector<std::string> traits_;
  std::string log_;
};

}  // namespace winnow
