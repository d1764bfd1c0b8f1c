import { count, element, percent } from "./dom";
import type { Bound, Explanation, Instruction, Reasons } from "./result";

function row(className: string, ...cells: HTMLElement[]): HTMLTableRowElement {
  return element("tr", className, ...cells);
}

function figure(text: string): HTMLElement {
  return element("td", "number", text);
}

function table(className: string, figures: string[], texts: string[], rows: HTMLElement[]): HTMLElement {
  const titles = [...figures.map((t) => element("th", "number", t)), ...texts.map((t) => element("th", "", t))];
  const body = element("tbody");
  for (const each of rows) body.append(each);
  return element("div", "scroll", element("table", className, element("thead", "", row("", ...titles)), body));
}

// A figure with a bar behind it.
function share(text: string, part: number, whole: number): HTMLElement {
  const cell = element("td", "number share", text);
  cell.style.setProperty("--share", percent(part, whole));
  return cell;
}

// A worst path has no frames, and so no totals.
export function functionsTable({ functions, cycles, frames }: Explanation): HTMLElement {
  const rows = functions.map(({ name, self, total, calls }) =>
    row(
      "",
      figure(count(self)),
      share(percent(self, cycles), self, cycles),
      ...(frames ? [figure(count(total)), figure(calls ? count(calls) : "")] : []),
      element("td", "code", name),
    ),
  );
  return table("", ["self", "share", ...(frames ? ["total", "calls"] : [])], ["function"], rows);
}

function place(file: string = "", line: number = 0): string {
  return sourceKey(file.split("/").pop(), line);
}

export function loopsTable({ loops = [], worst }: Bound): HTMLElement | string {
  const rows = loops.map(({ cycles, iterations, function: name = "", file, line, address, annotated }) =>
    row(
      "",
      figure(count(cycles)),
      share(percent(cycles, worst), cycles, worst),
      figure(count(iterations)),
      element("td", "code", `${name} (${line ? place(file, line) : address.toString(16)})`),
      element("td", "", annotated ? "annotated" : ""),
    ),
  );
  return rows.length > 0 ? table("", ["cycles", "share", "iterations"], ["loop", ""], rows) : "";
}

function costliestFirst(reasons: Reasons): [string, number][] {
  return Object.entries(reasons).sort(([, a], [, b]) => b - a);
}

export function reasonsTable({ reasons, cycles }: Explanation): HTMLElement {
  const rows = costliestFirst(reasons).map(([reason, spent]) =>
    row("", figure(count(spent)), share(percent(spent, cycles), spent, cycles), element("td", "", reason)),
  );
  return table("", ["cycles", "share"], ["reason"], rows);
}

// Callers above their callees, each as wide as its cycles.
export function flameGraph({ frames = [], cycles }: Explanation): HTMLElement {
  const [rowHeight, deepest, narrowest] = [22, 40, cycles / 1000];
  const graph = element("div", "flames");
  const placed: { depth: number; nextChild: number }[] = [];
  let rows = 0;
  for (const frame of frames) {
    const parent = placed[frame.parent] ?? { depth: -1, nextChild: 0 };
    const [depth, left] = [parent.depth + 1, parent.nextChild];
    parent.nextChild += frame.total;
    placed.push({ depth, nextChild: left });
    if (frame.total < narrowest || depth >= deepest) continue;
    const bar = graph.appendChild(element("div", "", element("span", "", frame.function)));
    bar.title = `${frame.function}: ${count(frame.total)} cycles (${percent(frame.total, cycles)})`;
    bar.style.left = percent(left, cycles);
    bar.style.width = percent(frame.total, cycles);
    bar.style.top = `${depth * rowHeight}px`;
    rows = Math.max(rows, depth + 1);
  }
  graph.style.height = `${rows * rowHeight}px`;
  return graph;
}

function stalls(instruction: Instruction): HTMLElement {
  const reasons = costliestFirst(instruction.reasons).filter(([reason]) => reason !== "execute");
  return element("td", "", ...reasons.map(([reason, cycles]) => element("span", "stall", `${count(cycles)} ${reason}`)));
}

// What the `data-source` attribute of a listing's rows holds.
export function sourceKey(file: string = "", line: number = 0): string {
  return `${file}:${line}`;
}

// Marks the rows of one source line, or of none.
export function highlight(listing: HTMLElement, key: string | undefined): void {
  for (const each of listing.querySelectorAll<HTMLElement>("[data-source]")) {
    each.classList.toggle("linked", each.dataset.source === key);
  }
}

function byAddress(run: Explanation | undefined): Map<number, Instruction> {
  return new Map(run?.instructions.map((instruction) => [instruction.address, instruction]));
}

// Source and assembly interleaved. With a faster run beside it, it marks where the slow one loses.
export function listing(slow: Explanation, fast?: Explanation, onHover?: (key?: string) => void): HTMLElement {
  const [ours, theirs] = [byAddress(slow), byAddress(fast)];
  const all = [...new Map([...theirs, ...ours]).values()].sort((a, b) => a.address - b.address);
  const source = new Map([...(fast?.lines ?? []), ...slow.lines].map((l) => [sourceKey(l.file, l.line), l.text]));
  const hottest = slow.instructions.reduce((most, { cycles }) => Math.max(most, cycles), 0);
  const figures = fast ? ["slow", "fast", "runs", "address"] : ["cycles", "runs", "address"];
  const spanning = (className: string, ...children: (Node | string)[]): HTMLElement => {
    const cell = element("td", "", ...children);
    cell.colSpan = figures.length + 2;
    return row(className, cell);
  };

  const rows: HTMLElement[] = [];
  all.forEach((instruction, i) => {
    const { address, file = "", line } = instruction;
    const key = sourceKey(file, line);
    const add = (each: HTMLElement): void => {
      if (line) each.dataset.source = key;
      rows.push(each);
    };
    const entering = i === 0 || all[i - 1].function !== instruction.function;
    if (entering) rows.push(spanning("function", instruction.function ?? ""));
    const text = source.get(key);
    if (text && (entering || sourceKey(all[i - 1].file, all[i - 1].line) !== key)) {
      add(spanning("source", element("span", "faint", place(file, line)), "  ", text));
    }
    const [cycles, other] = [ours.get(address)?.cycles ?? 0, theirs.get(address)?.cycles ?? 0];
    add(
      row(
        !ours.has(address) ? "faint" : fast && cycles > other ? "loses" : "",
        share(count(cycles), cycles, hottest),
        ...(fast ? [figure(count(other))] : []),
        figure(count(ours.get(address)?.executions ?? 0)),
        element("td", "number faint", address.toString(16)),
        element("td", "", instruction.text),
        stalls(instruction),
      ),
    );
  });

  const view = table("listing", figures, ["instruction", "stalls"], rows);
  const hover = (key?: string): void => {
    highlight(view, key);
    onHover?.(key);
  };
  view.addEventListener("mouseover", ({ target }) => hover((target as Element).closest("tr")?.dataset.source));
  view.addEventListener("mouseleave", () => hover());
  return view;
}
