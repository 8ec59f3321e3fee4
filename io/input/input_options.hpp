#pragma once

#include <string>
#include <vector>

namespace winnow {

/// The command-line options of the same names. An empty one was not given.
struct InputOptions {
  std::string bfile;
  std::string geno;
  std::string map;
  std::string samples;
  std::vector<std::string> genotype_codes;
  bool hard_calls = false;
  std::string cross;
  std::vector<std::string> missing_calls;
  std::string keep;
  std::string remove;
  std::string extract;
  std::string exclude;
  std::vector<std::string> chromosomes;

  std::string pheno;
  std::vector<std::string> traits;
  std::string family;
  bool joint = false;
  bool imputes_traits = false;  ///< then --joint keeps those who lack some of them
  std::vector<std::string> studies;
  double least_overlap = 0.5;
  bool trusts_coding = false;
  std::string time;
  bool is_two_step = false;
  std::string covar;
  std::vector<std::string> covariates;
  std::vector<std::string> factors;
  std::vector<std::string> random;
  std::string weights;
  std::string leave_out;
  std::string within;
  std::string groups;
  std::string group_priors;
  std::vector<std::string> missing;
};

}  // namespace winnow
