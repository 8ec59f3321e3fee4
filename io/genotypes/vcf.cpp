#include <boost/algorithm/string/split.hpp>
#include <htslib/vcf.h>

#include "engine/error.hpp"
#include "io/genotypes/converted_genotypes.hpp"
#include "io/genotypes/plain_calls.hpp"
#include "io/text/strings.hpp"

namespace winnow {
namespace {

/// One FORMAT field of a record, with as many values for each sample.
template <class T>
class FormatField {
 public:
  FormatField() = default;
  FormatField(const FormatField&) = delete;
  FormatField& operator=(const FormatField&) = delete;
  ~FormatField() { hts_free(values_); }

  /// False if the record lacks it.
  bool read(const bcf_hdr_t& header, bcf1_t& record, const char* name) {
    const int count = bcf_get_format_values(&header, &record, name, &values_, &room_,
                                            std::is_integral_v<T> ? BCF_HT_INT : BCF_HT_REAL);
    width_ = count > 0 ? count / bcf_hdr_nsamples(&header) : 0;
    return width_ > 0;
  }
  std::span<const T> of(Index sample) const {
    return {static_cast<const T*>(values_) + sample * width_, width_};
  }

 private:
  void* values_ = nullptr;
  int room_ = 0;
  Index width_ = 0;
};

/// A dosage of up to six decimals, as its text has it.
double as_written(float value) {
  const double rounded = std::round(1e6 * value) / 1e6;
  return static_cast<float>(rounded) == value ? rounded : value;
}

/// Each ALT allele of a site is a marker.
class VariantFile final : public ConvertedGenotypes {
 public:
  VariantFile(const InputOptions& options, bool is_binary, Log& log)
      : takes_dosages_(!options.hard_calls) {
    roster_.path = options.geno;
    files_ = {{"geno", options.geno, 0}};
    is_binary ? read_binary() : read_text();
    if (has_dosages_)
      log.line("{}: read dosages (DS); --hard-calls takes GT instead", options.geno);
    if (split_sites_ > 0)
      log.line("{}: a marker for each ALT allele at {} with several", options.geno,
               count_of(split_sites_, "site"));
    finish(options.map, log);
  }

 private:
  static constexpr Index fixed_columns = 9;

  void read_binary() {
    const std::unique_ptr<htsFile, int (*)(htsFile*)> file(
        hts_open(readable_path(roster_.path).c_str(), "r"), hts_close);
    if (file) header_.reset(bcf_hdr_read(file.get()));
    place_ = roster_.path;
    require(header_ != nullptr, "its header cannot be read");
    for (const char* id : std::span(header_->samples, bcf_hdr_nsamples(header_)))
      roster_.individuals.push_back({"", id, roster_.size() + 1});
    for (Index number = 1; roster_.size() > 0; ++number) {
      place_ = fmt::format("{}: record {}", roster_.path, number);
      const int status = bcf_read(file.get(), header_.get(), record_.get());
      if (status == -1) return;
      require(status == 0 && bcf_unpack(record_.get(), BCF_UN_STR) == 0 && record_->n_allele > 0,
              "it cannot be read");
      for (const kstring_t& part : {record_->shared, record_->indiv})
        files_[0].checksum = checksum(std::as_bytes(std::span(part.s, part.l)), files_[0].checksum);
      std::vector<std::string> alleles(record_->d.allele + 1,
                                       record_->d.allele + record_->n_allele);
      if (alleles.empty()) alleles = {"."};
      add_record(site_of(record_->d.id, bcf_seqname_safe(header_.get(), record_.get()),
                         static_cast<double>(record_->pos + 1), record_->d.allele[0]),
                 alleles);
    }
  }

  void read_text() {
    LineReader lines(roster_.path);
    while (lines.next() && lines.text().starts_with("##")) {
    }
    place_ = lines.place();
    require(lines.text().starts_with("#CHROM\t"),
            "the header should end here, with #CHROM and the samples between tabs");
    std::vector<std::string> names;
    boost::split(names, trim(lines.text()), [](char byte) { return byte == '\t'; });
    for (Index at = fixed_columns; at < names.size(); ++at)
      roster_.individuals.push_back({"", names[at], lines.number()});
    if (roster_.size() == 0) return;
    declare_fields();
    while (lines.next()) {
      place_ = lines.place();
      add_line(trim(lines.text()));
    }
    files_[0].checksum = lines.checksum();
  }

  /// The file's own declarations are often incomplete, and only two matter.
  void declare_fields() {
    std::string text =
        "##fileformat=VCFv4.2\n##FORMAT=<ID=GT,Number=1,Type=String,Description=\"\">\n"
        "##FORMAT=<ID=DS,Number=A,Type=Float,Description=\"\">\n#"
        "CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT";
    for (Index at = 0; at < roster_.size(); ++at) text += fmt::format("\t{}", at);
    text += '\n';
    header_.reset(bcf_hdr_init("r"));
    require(bcf_hdr_parse(header_.get(), text.data()) == 0, "its samples cannot be read");
  }

  void add_line(std::string_view rest) {
    std::array<std::string_view, fixed_columns> fields;
    for (std::string_view& field : fields) {
      field = rest.substr(0, rest.find('\t'));
      require(field.size() < rest.size(),
              "this line ends before its samples, or is not separated by tabs");
      rest.remove_prefix(field.size() + 1);
    }
    const double position = parse_number(fields[1]).value_or(NAN);
    require(!std::isnan(position), "POS is not a number");
    Marker site = site_of(fields[2], fields[0], position, fields[3]);
    site.allele = fields[4];
    const std::string_view format = fields[8];
    codes_.resize(roster_.size());
    if (!site.allele.contains(',') && format.starts_with("GT") &&
        (!takes_dosages_ || !format.contains(":DS")) && read_plain_calls(rest, codes_)) {
      return add_calls(site, codes_);
    }
    decimals_.resize(roster_.size());
    if (!site.allele.contains(',') && takes_dosages_ &&
        read_plain_dosages(format, rest, decimals_)) {
      has_dosages_ = true;
      return add_decimals(site, decimals_);
    }
    const Index samples = std::ranges::count(rest, '\t') + 1;
    require(samples == roster_.size(), fmt::format("this line has {} where the header has {}",
                                                   count_of(samples, "sample"), roster_.size()));
    std::string line = fmt::format("1\t1\t.\tA\tC\t.\t.\t.\t{}\t{}", format, rest);
    line.append(8, '\0');  // htslib wants room beyond the end, and would allocate it
    kstring_t text{line.size() - 8, line.size(), line.data()};
    require(vcf_parse(&text, header_.get(), record_.get()) == 0,
            "a sample's field does not match FORMAT");
    std::vector<std::string> alleles;
    add_record(site, boost::split(alleles, site.allele, [](char byte) { return byte == ','; }));
  }

  Marker site_of(std::string_view id, std::string_view chromosome, double position,
                 std::string_view reference) {
    name_ = id == "." ? fmt::format("{}:{:.0f}", chromosome, position) : std::string(id);
    return {name_, chromosome, position, "", reference};
  }

  void add_record(Marker site, std::span<const std::string> alleles) {
    const bool has_calls = calls_.read(*header_, *record_, "GT");
    const bool has_dosages = takes_dosages_ && dosages_.read(*header_, *record_, "DS");
    if (!has_calls && !has_dosages)
      throw InputError("{}: this site has {}; write the file again with calls", place_,
                       takes_dosages_ ? "neither GT nor DS" : "no GT");
    has_dosages_ = has_dosages_ || has_dosages;
    split_sites_ += alleles.size() > 1 ? 1 : 0;
    std::vector<double> values(roster_.size());
    for (Index allele = 0; allele < alleles.size(); ++allele) {
      for (Index sample = 0; sample < values.size(); ++sample)
        values[sample] = value_of(calls_.of(sample),
                                  has_dosages ? dosages_.of(sample) : std::span<const float>{},
                                  allele, alleles.size());
      site.allele = alleles[allele];
      add_values(site, values);
    }
  }

  /// From 0 to 2 at any ploidy. A sample without a dosage has its call.
  double value_of(std::span<const std::int32_t> calls, std::span<const float> dosages, Index allele,
                  Index alleles) const {
    double copies = 0;
    double ploidy = 0;
    for (const std::int32_t call : calls) {
      if (call == bcf_int32_vector_end) break;
      const bool is_missing = call < 2;
      require(is_missing || std::cmp_less_equal(bcf_gt_allele(call), alleles),
              "a call names an allele that ALT lacks");
      copies +=
          is_missing ? NAN : static_cast<double>(std::cmp_equal(bcf_gt_allele(call), allele + 1));
      ++ploidy;
    }
    if (allele >= dosages.size() || std::isnan(dosages[allele])) return 2 * copies / ploidy;
    if (ploidy == 0 || (ploidy == 1 && std::isnan(copies))) ploidy = 2;
    const double value = 2 * as_written(dosages[allele]) / ploidy;
    if (value < -0.01 || value > 2.01)
      throw InputError(
          "{}: the dosage {} is not between 0 and the ploidy of its call; correct it, or give "
          "--hard-calls",
          place_, dosages[allele]);
    return value;
  }

  void require(bool holds, std::string_view fault) const {
    if (!holds) throw InputError("{}: {}; correct it, or write the file again", place_, fault);
  }

  bool takes_dosages_;
  bool has_dosages_ = false;
  Index split_sites_ = 0;
  std::string place_;
  std::string name_;
  std::vector<std::uint8_t> codes_;
  std::vector<ShortDecimal> decimals_;
  std::unique_ptr<bcf_hdr_t, void (*)(bcf_hdr_t*)> header_{nullptr, bcf_hdr_destroy};
  std::unique_ptr<bcf1_t, void (*)(bcf1_t*)> record_{bcf_init(), bcf_destroy};
  FormatField<std::int32_t> calls_;
  FormatField<float> dosages_;
};

}  // namespace

std::unique_ptr<GenotypeFile> open_vcf(const InputOptions& options, bool is_binary, Log& log) {
  return std::make_unique<VariantFile>(options, is_binary, log);
}

}  // namespace winnow
