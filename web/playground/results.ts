import { callText, count, element } from "../shared/dom";
import { functionsTable, listing, loopsTable, reasonsTable } from "../shared/listing";
import { Plot, plotSweeps, plotVariants, swatch } from "../shared/plots";
import type { Explanation, Sample, Variant } from "../shared/result";
import type { Block } from "./api";
import { drawBlock } from "./blocks";
import { button, part } from "./page";

// With no sample, it asks for the worst path of a bound.
export type OnPick = (variant: Variant, sample?: Sample) => void;

let plots: Plot[] = [];

// These lead to a listing without a mouse, and where there is no plot.
function listingButtons(variants: Variant[], onPick: OnPick): HTMLElement {
  const buttons = variants
    .filter(({ result }) => result.worst || result.bound?.path)
    .map((each) => button("", () => onPick(each, each.result.worst), swatch(each), each.label || each.result.name));
  const clickable = variants.some(({ result }) => (result.samples?.length ?? 0) > 1);
  const opening = clickable ? "Click a point for its listing, or open" : "Open";
  const title = element("span", "faint", `${opening} the worst case of`);
  return element("div", "bar picks", ...(buttons.length > 0 ? [title, ...buttons] : []));
}

export function showResults(blocks: Block[], variants: Variant[], onPick?: OnPick): void {
  for (const plot of plots) plot.destroy();
  part("results").replaceChildren(...blocks.map(drawBlock));
  plots = [...plotSweeps(part("results"), variants, onPick), ...plotVariants(part("results"), variants)];
  if (onPick) part("results").append(listingButtons(variants, onPick));
}

export function showListing(variant: Variant, run: Explanation, onHover: (key?: string) => void): void {
  const { name, bound } = variant.result;
  const subject = run === bound?.path ? `The worst path through ${name}` : callText(name, run.args);
  const label = element("small", "", swatch(variant), variant.label);
  const title = element("h2", "", `${subject}: ${count(run.cycles)} cycles`, label);
  part("listing").replaceChildren(
    title,
    listing(run, undefined, onHover),
    element("div", "columns", functionsTable(run), reasonsTable(run)),
    run === bound?.path ? loopsTable(bound) : "",
  );
  title.tabIndex = -1;
  title.focus({ preventScroll: true });
  part("listing").scrollIntoView({ block: "nearest" });
}
