#include "io/report/report.hpp"

#include <filesystem>

#include "drivers/commands.hpp"
#include "io/input/stored_result.hpp"
#include "io/output/pending_file.hpp"

namespace winnow {

void run_report(const Invocation& invocation) {
  std::string path;
  std::string out;
  std::vector<std::string> traits;
  CommandLine command_line("report",
                           "  winnow report hdl.h5\n\nPrints the findings of a result file, and "
                           "draws its report again.");
  command_line.section("Options");
  command_line.add("result,--fit FILE", path, "The PREFIX.h5 of any command");
  command_line.require();
  command_line.add("--trait A,B", traits, "Those to show (default: the first few)");
  command_line.add("--out PREFIX", out, "Where the report goes (default: beside the result)");
  if (!invocation.parse(command_line)) return;
  invocation.world.on_root([&] {
    if (!std::filesystem::is_regular_file(path) && std::filesystem::exists(path + ".h5"))
      path += ".h5";
    if (out.empty()) out = path.substr(0, path.size() - (path.ends_with(".h5") ? 3 : 0));
    const auto [summary, html] = reading(path, [&] {
      const Report report(open_result(path), traits);
      return std::pair(report.summary(), report.html());
    });
    PendingFile page(out + ".html");
    page.write(html);
    page.commit();
    invocation.log.line("{}\nThe report is {}.", summary, page.path());
  });
}

}  // namespace winnow
