#include "io/genotypes/number_coding.hpp"

#include "engine/error.hpp"
#include "io/text/strings.hpp"

namespace winnow {
namespace {

[[noreturn]] void refuse_doubtful(const std::pair<const double, std::string>& doubtful) {
  throw InputError(
      "{0}: {1} could be a value, a slip or a code for a missing call; correct it, or say which "
      "with --missing-call={1} or --missing-call=none{2}",
      doubtful.second, doubtful.first,
      doubtful.first == 3 ? ", or name three codes as in --genotypes 1,2,3" : "");
}

}  // namespace

void NumberCoding::refuse_text(const std::string& place, std::string_view text) {
  throw InputError(
      "{}: {} is not a number, as the table's other calls are; correct it, write NA, or name it in "
      "--missing-call",
      place, in_quotes(text));
}

double NumberCoding::settle(const std::string& path, Log& log) {
  const bool is_centred =
      strays_.size() == 1 && strays_.contains(-1) && range_.most <= 1 && !has_fractions_;
  if (!missing_.were_given() && !is_centred && strays_.size() == 1 &&
      strays_.begin()->first == std::floor(strays_.begin()->first))
    refuse_doubtful(*strays_.begin());
  if (!sentinels_.empty()) {
    if (range_.least < 0 && !is_centred) refuse_doubtful(*sentinels_.begin());
    log.line("{}: read -9 and -999 as missing calls", path);
  }
  if (!is_centred) return 0;
  log.line(
      "{}: read -1, 0 and 1 as 0, 1 and 2 copies; if -1 is a missing call, give --missing-call=-1",
      path);
  range_ = {0, 2};
  return 1;
}

}  // namespace winnow
