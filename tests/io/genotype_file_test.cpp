#include <boost/test/unit_test.hpp>

#include "engine/random.hpp"
#include "tests/support/genotype_reading.hpp"

using namespace winnow;
using namespace winnow::test;

BOOST_AUTO_TEST_SUITE(genotype_file_tests)

BOOST_AUTO_TEST_CASE(a_spoilt_file_is_read_or_refused_but_nothing_worse) {
  Rng rng(8, Stream::genotypes);
  Index read = 0;
  Index refused = 0;
  for (const std::string_view sample : sample_genotype_files()) {
    BOOST_TEST(read_genotypes(sample), sample);
    for (Index round = 0; round < 200; ++round) {
      std::string text(sample);
      for (Index change = rng.below(3); change < 3; ++change)
        text.replace(rng.below(text.size() + 1), rng.below(4),
                     sample.substr(rng.below(sample.size()), rng.below(4)));
      ++(read_genotypes(text) ? read : refused);
    }
  }
  BOOST_TEST(read > 300);
  BOOST_TEST(refused > 300);
}

BOOST_AUTO_TEST_SUITE_END()
