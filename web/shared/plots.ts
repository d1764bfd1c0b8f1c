import {
  BarController,
  BarElement,
  CategoryScale,
  Chart,
  ChartConfiguration,
  Legend,
  LinearScale,
  LineElement,
  PointElement,
  ScatterController,
  Tooltip,
} from "chart.js";
import { callText, count, element, shortened } from "./dom";
import type { Result, Sample, Variant } from "./result";

Chart.register(
  BarController, BarElement, CategoryScale, Legend, LinearScale, LineElement, PointElement, ScatterController, Tooltip,
);
Chart.defaults.animation = false;
Chart.defaults.maintainAspectRatio = false;
Chart.defaults.locale = "en-US";
Chart.defaults.font.family = "system-ui, sans-serif";
// These greys read on a light page and on a dark one.
Chart.defaults.color = "#7d8794";
Chart.defaults.borderColor = "#7d879426";
Chart.defaults.plugins.legend.labels.boxWidth = 12;

// After Okabe and Ito's palette, which colour-blind readers can tell apart.
const palette = ["#1f83c4", "#e06c1a", "#009e73", "#cc79a7", "#d9a400", "#56b4e9", "#8c6bd1", "#8d99a6"];

function colorOf(variant: Variant): string {
  return palette[variant.index % palette.length];
}

export function swatch(variant: Variant): HTMLElement {
  const node = element("span", "swatch");
  node.style.background = colorOf(variant);
  return node;
}

// Each plot is appended to a parent that is already on the page. Call `destroy` before replacing it.
export interface Plot {
  destroy(): void;
}

function draw(parent: Element, title: string, configuration: ChartConfiguration, height: number = 280): Plot {
  const canvas = element("canvas");
  canvas.setAttribute("role", "img");
  canvas.setAttribute("aria-label", title);
  const frame = element("div", "canvas", canvas);
  frame.style.height = `${height}px`;
  const figure = parent.appendChild(element("figure", "plot", element("figcaption", "", title), frame));
  const chart = new Chart(canvas, configuration);
  return {
    destroy(): void {
      chart.destroy();
      figure.remove();
    },
  };
}

function axis(title: string): { title: { display: boolean; text: string }; ticks: { precision: number } } {
  return { title: { display: true, text: title }, ticks: { precision: 0 } };
}

function extent(values: number[]): [low: number, high: number] {
  return [values.reduce((a, b) => Math.min(a, b), Infinity), values.reduce((a, b) => Math.max(a, b), -Infinity)];
}

// The results of more than one input, in groups that can share axes because they have the same inputs.
function sweeps(variants: Variant[]): Variant[][] {
  const byInputs = new Map<string, Variant[]>();
  for (const variant of variants) {
    const { call, name, histogram, samples } = variant.result;
    if (!histogram?.some(([, inputs], i) => i > 0 || inputs > 1)) continue;
    // A benchmark has no call expression, so its inputs stand for one.
    const key = call?.startsWith(name) ? call.slice(name.length) : (samples?.map(({ args }) => args).join(";") ?? name);
    byInputs.set(key, [...(byInputs.get(key) ?? []), variant]);
  }
  return [...byInputs.values()];
}

function sweepTitle(group: Variant[]): string {
  return [...new Set(group.map(({ result }) => result.call ?? result.name))].join(", ");
}

interface Point {
  x: number;
  y: number;
  sample: Sample;
}

// The first argument that is a number and varies, or -1.
function sweptArgument(samples: Sample[]): number {
  return (samples[0]?.args ?? []).findIndex(
    (first, i) => samples.every((s) => Number.isFinite(Number(s.args[i]))) && samples.some((s) => s.args[i] !== first),
  );
}

// Keeps the slowest of the points that would share a pixel, so that no outlier is lost.
function thinned(points: Point[]): Point[] {
  const [columns, rows] = [600, 120];
  const [left, right] = extent(points.map((point) => point.x));
  const [bottom, top] = extent(points.map((point) => point.y));
  const step = (value: number, low: number, high: number, steps: number): number =>
    high > low ? Math.round(((value - low) / (high - low)) * (steps - 1)) : 0;
  const cells = new Map<number, Point>();
  for (const point of points) {
    const cell = step(point.x, left, right, columns) * rows + step(point.y, bottom, top, rows);
    if (point.y > (cells.get(cell)?.y ?? -1)) cells.set(cell, point);
  }
  return [...cells.values()];
}

type OnPick = (variant: Variant, sample: Sample) => void;

function plotSamples(parent: Element, variants: Variant[], onPick?: OnPick): Plot {
  const swept = variants.map((variant) => sweptArgument(variant.result.samples ?? []));
  const argument = swept.every((index) => index === swept[0]) ? swept[0] : -1;
  const all = variants.map(({ result: { samples = [] } }) =>
    samples.map((sample, i) => ({ x: argument < 0 ? i + 1 : Number(sample.args[argument]), y: sample.cycles, sample })),
  );
  const [min, max] = extent(all.flat().map((point) => point.x));
  const series = all.map(thinned);
  const radius = series.some((points) => points.length > 300) ? 1.5 : 3;
  return draw(parent, "Cycles over inputs", {
    type: "scatter",
    data: {
      datasets: variants.map((variant, i) => ({
        label: shortened(variant.label, 60),
        data: series[i],
        backgroundColor: colorOf(variant),
        borderWidth: 0,
        pointRadius: radius,
        pointHoverRadius: 5,
      })),
    },
    options: {
      interaction: { mode: "nearest", intersect: false },
      scales: {
        x: {
          title: axis(argument < 0 ? "input number" : `argument ${argument + 1}`).title,
          min,
          max,
          ticks: { includeBounds: false, maxRotation: 0, autoSkipPadding: 16 },
        },
        y: { ...axis("cycles"), beginAtZero: true },
      },
      onClick(_event, [hit]): void {
        if (hit) onPick?.(variants[hit.datasetIndex], series[hit.datasetIndex][hit.index].sample);
      },
      plugins: {
        legend: { display: variants.length > 1 },
        tooltip: {
          callbacks: {
            label({ datasetIndex, dataIndex }): string {
              const { args, cycles } = series[datasetIndex][dataIndex].sample;
              return `${callText(variants[datasetIndex].result.name, args)}: ${count(cycles)} cycles`;
            },
          },
        },
      },
    },
  });
}

function plotHistogram(parent: Element, variants: Variant[]): Plot {
  const mostBins = 64;
  const [low, high] = extent(variants.flatMap(({ result }) => (result.histogram ?? []).map(([cycles]) => cycles)));
  const width = Math.ceil((high - low + 1) / mostBins);
  const starts = Array.from({ length: Math.floor((high - low) / width) + 1 }, (_, bin) => low + bin * width);
  const binned = (result: Result): (number | null)[] => {
    const bins: (number | null)[] = starts.map(() => null);
    for (const [cycles, inputs] of result.histogram ?? []) {
      const bin = Math.floor((cycles - low) / width);
      bins[bin] = (bins[bin] ?? 0) + inputs;
    }
    return bins;
  };
  const range = (start: number): string => (width > 1 ? `${count(start)}–${count(start + width - 1)}` : count(start));
  return draw(parent, "Histogram", {
    type: "bar",
    data: {
      labels: starts.map(count),
      datasets: variants.map((variant) => ({
        label: shortened(variant.label, 60),
        data: binned(variant.result),
        backgroundColor: colorOf(variant),
        categoryPercentage: 1,
        maxBarThickness: 48,
        minBarLength: 2, // The rarest counts are often the ones that matter.
      })),
    },
    options: {
      skipNull: true,
      scales: {
        x: { title: axis("cycles").title, grid: { display: false }, ticks: { maxRotation: 0, autoSkipPadding: 16 } },
        y: axis("inputs"),
      },
      plugins: {
        legend: { display: variants.length > 1 },
        tooltip: { callbacks: { title: ([item]): string => `${range(starts[item.dataIndex])} cycles` } },
      },
    } as ChartConfiguration["options"],
  });
}

// For each group of inputs, a section with their cycles and their histogram.
export function plotSweeps(parent: Element, variants: Variant[], onPick?: OnPick): Plot[] {
  return sweeps(variants).flatMap((group, _, groups) => {
    if (groups.length > 1) parent.append(element("h2", "", sweepTitle(group)));
    const section = parent.appendChild(element("section", "plots"));
    const listed = group.some(({ result }) => (result.samples?.length ?? 0) > 1);
    return [...(listed ? [plotSamples(section, group, onPick)] : []), plotHistogram(section, group)];
  });
}

// A bar for each variant in each of: cycles, code size and stack.
export function plotVariants(parent: Element, variants: Variant[]): Plot[] {
  if (variants.length < 2) return [];
  const section = parent.appendChild(element("section", "plots bars"));
  const measures: [title: string, value: (result: Result) => number | undefined][] = [
    ["Max cycles", (result) => result.bound?.worst ?? result.cycles?.max],
    ["Code bytes", (result) => result.code_bytes],
    ["Stack bytes", (result) => result.stack_bytes],
  ];
  const bars = ([title, value]: typeof measures[number]): Plot =>
    draw(
      section,
      title,
      {
        type: "bar",
        data: {
          labels: variants.map((variant) => shortened(variant.label, 24)),
          datasets: [
            {
              data: variants.map((variant) => value(variant.result) ?? null),
              backgroundColor: variants.map(colorOf),
              borderRadius: 2,
            },
          ],
        },
        options: {
          indexAxis: "y",
          scales: {
            x: { ticks: { precision: 0, maxRotation: 0 } },
            y: { grid: { display: false }, ticks: { font: { size: 11 } } },
          },
          plugins: { legend: { display: false } },
        },
      },
      36 + 28 * variants.length,
    );
  return measures.filter(([, value]) => variants.some((variant) => value(variant.result))).map(bars);
}
