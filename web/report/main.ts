// Adds plots and listings to the report page, whose tables and verdicts need no script.

import { callText, count, element } from "../shared/dom";
import { flameGraph, functionsTable, listing, loopsTable, reasonsTable } from "../shared/listing";
import { plotSweeps, plotVariants, swatch } from "../shared/plots";
import type { Explanation, Result, Variant } from "../shared/result";

interface Data {
  labels: string[];
  report: { results: Result[] };
}

function explained(variant: Variant, named: boolean, title: string, slow: Explanation, fast?: Explanation): Element {
  const label = named ? [swatch(variant), element("span", "faint", variant.label)] : [];
  const details = element("details", "", element("summary", "", title, ...label));
  // A listing can have many thousands of rows, so it is built when it is first opened.
  const fill = (): void => {
    const against = fast && `${callText(variant.result.name, fast.args)}, which takes ${count(fast.cycles)} cycles`;
    details.append(
      element("div", "columns", functionsTable(slow), reasonsTable(slow)),
      slow === variant.result.bound?.path ? loopsTable(variant.result.bound) : flameGraph(slow),
      against ? element("p", "faint", `Red marks where it loses to ${against}.`) : "",
      listing(slow, fast),
    );
  };
  details.open = variant.index < 3;
  if (details.open) fill();
  else details.addEventListener("toggle", fill, { once: true });
  return details;
}

function addListings(page: Element, variants: Variant[]): void {
  for (const variant of variants) {
    const { name, bound, explanations: [slow, fast] = [] } = variant.result;
    const add = (title: string, run: Explanation, other?: Explanation): void =>
      page.append(explained(variant, variants.length > 1, title, run, other));
    if (slow) add(`Where ${callText(name, slow.args)} spends its ${count(slow.cycles)} cycles`, slow, fast);
    if (bound?.path) add(`The worst path through ${name}`, bound.path);
  }
}

const { labels, report }: Data = JSON.parse(document.getElementById("data")!.textContent!);
const variants = report.results.map((result, index) => ({ label: labels[index], index, result }));
const page = document.querySelector("main")!;
plotVariants(page, variants);
plotSweeps(page, variants);
addListings(page, variants);
