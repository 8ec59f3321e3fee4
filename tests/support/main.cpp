#define BOOST_TEST_MODULE winnow
#include <boost/test/unit_test.hpp>

#include "kernels/dense.hpp"

struct SingleThreadedBlas {
  SingleThreadedBlas() { winnow::kernels::keep_blas_single_threaded(); }
};
BOOST_TEST_GLOBAL_FIXTURE(SingleThreadedBlas);
