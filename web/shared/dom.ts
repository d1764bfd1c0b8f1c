import type { Value } from "./result";

// Strings become text nodes, so nothing from the user's code is ever read as markup.
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string = "",
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

const grouping = new Intl.NumberFormat("en-US");

// As in the terminal: grouped in thousands from six digits up.
export function count(value: number): string {
  return Math.abs(value) < 1e5 ? String(value) : grouping.format(value);
}

export function percent(part: number, whole: number): string {
  return `${(whole ? (100 * part) / whole : 0).toFixed(1)}%`;
}

export function shortened(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length - 1)}…` : text;
}

// As a call expression would have it. String() drops the sign of a zero.
export function valueText(value: Value): string {
  return Object.is(value, -0) ? "-0.0" : String(value);
}

export function callText(name: string, args: Value[]): string {
  return `${name}(${args.map((value) => shortened(valueText(value), 28)).join(", ")})`;
}
