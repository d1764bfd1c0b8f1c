// The parts of Tickmark's JSON that the pages draw. src/result/fields.hpp defines the whole.

export type Value = number | boolean | string;
export type Reasons = Record<string, number>;

export interface Statistics {
  min: number;
  median: number;
  mean: number;
  max: number;
}

export interface Sample {
  args: Value[];
  cycles: number;
  returned?: Value;
}

export interface SourceLine {
  file: string;
  line: number;
  cycles: number;
  text?: string;
}

interface Location {
  address: number;
  function?: string;
  file?: string;
  line?: number;
}

export interface Instruction extends Location {
  text: string;
  executions: number;
  cycles: number;
  reasons: Reasons;
}

export interface Explanation {
  args: Value[];
  cycles: number;
  reasons: Reasons;
  functions: { name: string; calls: number; self: number; total: number }[];
  lines: SourceLine[];
  instructions: Instruction[];
  frames?: { parent: number; function: string; calls: number; total: number }[];
}

export interface Bound {
  best: number;
  worst: number;
  loops?: (Location & { iterations: number; cycles: number; annotated?: boolean })[];
  path?: Explanation;
}

export interface Result {
  name: string;
  call?: string;
  target: string;
  flags: string;
  inputs?: number;
  cycles?: Statistics;
  histogram?: [cycles: number, inputs: number][];
  worst?: Sample;
  samples?: Sample[];
  bound?: Bound;
  explanations?: Explanation[];
  code_bytes?: number;
  stack_bytes?: number;
  provenance: { compiler: string };
}

// A result as one series of a plot. `index` picks its colour.
export interface Variant {
  label: string;
  index: number;
  result: Result;
}
