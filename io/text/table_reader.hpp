#pragma once

#include <deque>
#include <functional>
#include <optional>

#include "io/text/line_reader.hpp"

namespace winnow {

/// Streams the rows of a table as R, PLINK and spreadsheets save them: any usual separator,
/// quotes, title and comment rows, empty rows, trailing separators, a header one field short.
class TableReader {
 public:
  using Fields = std::vector<std::string_view>;
  /// Given the first row, returns column names if that row is data, and nothing if it is a header.
  using HeaderGuess = std::function<std::optional<std::vector<std::string>>(const Fields&)>;

  explicit TableReader(std::string path, const HeaderGuess& guess = {});

  const std::vector<std::string>& header() const { return header_; }
  /// The first column with one of these lower-case names, in any case and with or without a '#'.
  std::optional<Index> find_column(std::initializer_list<std::string_view> names) const;
  char separator() const { return separator_; }

  /// False at the end. Throws an InputError if the row does not match the header.
  bool next();
  /// The same, but `take_rest` is first offered the text after `lead` fields. If it takes that,
  /// fields() are only those.
  bool next(Index lead, const std::function<bool(std::string_view)>& take_rest);
  /// Makes fields() those of the next row, without moving on; none at the end.
  const Fields& peek();
  /// One per column, without quotes and outer blanks. Valid until next().
  const Fields& fields() const { return fields_; }
  Index line() const { return row_.number; }

  const std::string& path() const { return lines_.path(); }
  std::string place() const { return path() + ':' + std::to_string(line()); }
  std::uint64_t checksum() const { return lines_.checksum(); }

 private:
  struct Line {
    std::string text;
    Index number = 0;
  };

  bool read_line(Line& line);
  /// From those read ahead first.
  bool take_line(Line& line);
  /// Splits the next row, which goes on over further lines while a quote is open.
  bool take_row();
  /// The usual number of fields in the lines read ahead.
  Index usual_width(char separator);
  /// Splits a copy of the line into `fields_`. False if a quoted field is left open.
  bool split(const Line& line, char separator, Index most = ~Index{0});
  bool is_title(Index width);
  void read_header(Index width, const HeaderGuess& guess);

  LineReader lines_;
  std::deque<Line> ahead_;
  char separator_ = ' ';  ///< a space stands for any run of blanks
  std::vector<std::string> header_;
  Line row_;
  std::string unquoted_;
  Fields fields_;
  std::string_view rest_;  ///< what a split has left
};

}  // namespace winnow
