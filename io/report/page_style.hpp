#pragma once

#include <string_view>

namespace winnow {

inline constexpr std::string_view page_style = R"(
body { font: 16px/1.5 Helvetica, Arial, sans-serif; color: #222; background: white; }
main { max-width: 930px; margin: 2em auto; padding: 0 1em; overflow-wrap: anywhere; }
h1 { font-size: 1.7em; margin-bottom: 0.2em; }
h2 { font-size: 1.25em; margin-top: 1.8em; border-bottom: 1px solid #ddd; }
.verdict, .warning { padding: 0.5em 0.9em; background: #e8f5f0; border-left: 4px solid #009e73; }
.warning { background: #fdf0e6; border-color: #d55e00; }
.figures { display: grid; grid-template-columns: 1fr 1fr; gap: 1.6em 30px; }
.wide { grid-column: 1 / -1; overflow-x: auto; }
figure { margin: 0; break-inside: avoid; }
svg { display: block; max-width: 100%; height: auto; }
circle:hover { stroke: black; stroke-width: 2; }
polyline:hover { stroke-width: 3; }
figcaption, caption, small, summary { font-size: 0.85em; color: #555; text-align: left; }
button { font: inherit; padding: 0; border: 0; background: none; color: #0072b2; cursor: pointer; }
table { min-width: 48%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
caption { padding-bottom: 0.4em; }
th, td { font-size: 0.85em; padding: 0.15em 1em; text-align: right; white-space: nowrap; }
thead { border-top: 2px solid #222; border-bottom: 1px solid #222; }
tbody { border-bottom: 2px solid #222; }
.text { text-align: left; }
.marked { background: #fdf0e6; }
pre { font-size: 0.8em; white-space: pre-wrap; }
#tip { position: fixed; padding: 2px 7px; font-size: 13px; color: white; background: #222; pointer-events: none; }
@media (max-width: 700px) { .figures { grid-template-columns: 1fr; } }
@media print { button, details { display: none; } }
)";

/// Shows a mark's name at once, which the browser would after a wait, and saves figures.
inline constexpr std::string_view page_script = R"(
const tip = document.getElementById('tip');
addEventListener('pointerover', event => {
  const title = event.target.closest('svg') && event.target.querySelector(':scope > title');
  tip.hidden = !title;
  if (!title) return;
  tip.textContent = title.textContent;
  tip.style.left = Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 20) + 'px';
  tip.style.top = event.clientY - 28 + 'px';
});
document.querySelectorAll('figure').forEach((figure, index) => {
  figure.querySelector('button').onclick = () => {
    const text = new XMLSerializer().serializeToString(figure.querySelector('svg'));
    const link = document.createElement('a');
    link.href = URL.createObjectURL(new Blob([text], {type: 'image/svg+xml'}));
    link.download = `figure-${index + 1}.svg`;
    link.click();
  };
});
)";

}  // namespace winnow
