#include "io/text/table_reader.hpp"

#include <filesystem>
#include <fstream>

#include <boost/test/unit_test.hpp>
#include <unistd.h>

#include "engine/error.hpp"
#include "engine/random.hpp"
#include "io/text/numbers.hpp"

using namespace winnow;

namespace table_reader_tests {

/// The table with "|" between fields and "/" after rows.
static std::string parsed(const std::string& text) {
  const auto path = std::filesystem::temp_directory_path() / fmt::format("winnow-{}.txt", getpid());
  const std::shared_ptr<void> clean_up(nullptr,
                                       [&](void* /*none*/) { std::filesystem::remove(path); });
  std::ofstream(path, std::ios::binary) << text;
  TableReader table(path);
  std::string result;
  const auto add_row = [&](const auto& fields) {
    for (const auto& field : fields) result.append(field).push_back('|');
    result.back() = '/';
  };
  add_row(table.header());
  while (table.next()) add_row(table.fields());
  return result;
}

}  // namespace table_reader_tests

BOOST_AUTO_TEST_SUITE(table_reader_tests)

BOOST_AUTO_TEST_CASE(every_usual_way_to_save_a_table_reads_alike) {
  for (const char* text : {
           "id,a,b\nx,1,2\ny,3,4\n",
           "id,a,b\r\nx,1,2\r\ny,3,4",
           "id,a,b\rx,1,2\ry,3,4\r",
           "\xEF\xBB\xBFid;a;b\nx;1;2\ny;3;4\n",
           "sep=;\nid;a;b\nx;1;2\ny;3;4\n",
           "id\ta\tb\t\nx\t1\t2\ny\t3\t4\n",
           "id,a,b\nx,1,2,\ny,3,4,\n",
           "  id   a b\n  x  1 2 \ny 3   4\n",
           "\"id\",\"a\",\"b\"\n\"x\", 1 , \"2\"\n\"y\",3,4\n",
           "\n\nid,a,b\n,,\nx,1,2\n\ny,3,4\n,,\n",
           "Field trial 2020\nid,a,b\nx,1,2\ny,3,4\n",
           "Field trial,,\nExported today,,\nid,a,b\nx,1,2\ny,3,4\n",
           "Yields of the second field trial\nid a b\nx 1 2\ny 3 4\n",
           "## made by a script\nid,a,b\nx,1,2\ny,3,4\n",
       }) {
    BOOST_TEST_INFO(text);
    BOOST_TEST(parsed(text) == "id|a|b/x|1|2/y|3|4/");
  }
}

BOOST_AUTO_TEST_CASE(row_names_may_lack_a_header) {
  BOOST_TEST(parsed("\"a\" \"b\"\n\"x\" 1 2\n\"y\" 3 4\n") == "|a|b/x|1|2/y|3|4/");
  BOOST_TEST(parsed("\"\",\"a\"\n\"x\",1\n\"y\",3\n") == "|a/x|1/y|3/");
}

BOOST_AUTO_TEST_CASE(fields_keep_their_separators_quotes_and_commas) {
  BOOST_TEST(parsed("id,a\n\"x, \"\"big\"\"\",5\" pot\n\"two\nlines\",\n") ==
             "id|a/x, \"big\"|5\" pot/two lines|/");
  BOOST_TEST(parsed("id;body weight\nx;1,5\ny;2,5\n") == "id|body weight/x|1,5/y|2,5/");
  BOOST_TEST(parsed("id a\nx 1,5\ny 2,5\n") == "id|a/x|1,5/y|2,5/");
}

BOOST_AUTO_TEST_CASE(ragged_unclosed_empty_and_binary_files_are_refused) {
  using namespace std::string_literals;
  for (const std::string& text :
       {"id,a,b\nx,1,2\ny,3\nz,5,6\n"s, "id,a\nx,1\ny,2,3\nz,4\n"s, "id,a\nx,1\n\"y,2\nz,3\n"s,
        "\"id,a\nx,1\n"s, "\n \n"s, "\xFF\xFEi\0d\0"s}) {
    BOOST_CHECK_THROW(parsed(text), InputError);
  }
}

BOOST_AUTO_TEST_CASE(random_text_is_read_or_refused_but_nothing_worse) {
  constexpr std::string_view alphabet = "ab1,,;\t  \"\n\n\r#.|";
  Rng rng(10, Stream::traits);
  Index read = 0;
  Index refused = 0;
  for (Index round = 0; round < 5000; ++round) {
    std::string text(rng.below(30), ' ');
    for (char& byte : text) byte = alphabet[rng.below(alphabet.size())];
    try {
      read += parsed(text).empty() ? 0 : 1;
    } catch (const InputError&) {
      ++refused;
    }
  }
  BOOST_TEST(read > 100);
  BOOST_TEST(read + refused == 5000);
}

BOOST_AUTO_TEST_CASE(numbers_are_finite_and_fill_their_field) {
  for (const char* text : {"1.5", "+1.5", "1,5", "15e-1", "0.15E+1"})
    BOOST_CHECK(parse_number(text) == 1.5);
  for (const char* text : {"", "nan", "inf", "1e999", "1.5kg", "1,2,3", "+-1", "0x10", "1 000"}) {
    BOOST_CHECK(!parse_number(text));
  }
}

BOOST_AUTO_TEST_SUITE_END()
