// The page's side of src/server/protocol.cpp.

import type { Result } from "../shared/result";
import type { State } from "./state";

export type Command = "run" | "explain" | "worst" | "bound" | "calibrate";
export type Format = "json" | "csv" | "html";

export interface Job extends State {
  command: Command;
  format?: Format;
  filter?: string;
  input?: string;
}

export interface Example extends Partial<State> {
  title: string;
  about: string;
}

export interface Setup {
  chips: string[];
  compilers: string[];
  board?: string;
  examples: Example[];
}

export interface Table {
  kind: "table";
  columns: { title: string; numeric: boolean }[];
  rows: { cells: string[]; tone: string }[];
}

export type Block =
  | Table
  | { kind: "heading"; text: string; detail: string }
  | { kind: "remark"; tone: string; text: string; details: string[]; command: string };

export interface Quality {
  accuracy?: number;
  precision: number;
}

export type Counter = { target: string; name: string; extended: boolean; note?: string } & (
  | { error: string }
  | { resolution: number; range: number | string; raw: Quality; corrected: Quality }
);

export interface Outcome {
  command: string;
  status: number;
  log: string;
  output: string;
  labels?: string[];
  blocks?: Block[];
}

interface Message {
  command?: string;
  progress?: string;
  error?: string;
  outcome?: Omit<Outcome, "command">;
}

// Moves the token out of the address, so that no copy of the address holds it. Unlike a cookie, this
// storage is hidden from servers on other ports.
export function keepToken(): void {
  const token = new URLSearchParams(location.search).get("token");
  if (token) localStorage.setItem("token", token);
  history.replaceState(null, "", location.pathname + location.hash);
}

async function request(path: string, options: RequestInit = {}): Promise<Response> {
  const headers = { "Content-Type": "application/json", "X-Tickmark-Token": localStorage.getItem("token") ?? "" };
  const response = await fetch(path, { ...options, headers }).catch(() => {
    throw new Error("the server does not answer; is `tickmark serve` still running?");
  });
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

async function* messages(response: Response): AsyncGenerator<Message> {
  const reader = response.body!.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = chunk.value.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop()!;
    for (const line of lines) yield JSON.parse(line);
  }
}

// The command's JSON, with the job's files under the names that they have in the editor.
export function parseOutput({ output }: Outcome): { results?: Result[]; counters?: Counter[] } {
  return JSON.parse(output || "{}", (key, value) => (key === "file" ? value.replace(/^\/job\/(\.\/)?/, "") : value));
}

export async function fetchSetup(): Promise<Setup> {
  return (await request("/api/setup")).json();
}

export async function submit(job: Job, signal: AbortSignal, onProgress: (text: string) => void): Promise<Outcome> {
  const response = await request("/api/job", { method: "POST", body: JSON.stringify(job), signal });
  let command = "";
  for await (const message of messages(response)) {
    if (message.error) throw new Error(message.error);
    if (message.outcome) return { command, ...message.outcome };
    if (message.progress !== undefined) onProgress(message.progress);
    command = message.command ?? command;
  }
  throw new Error("the server stopped before the job was done");
}
