// Ties the editor and the settings to jobs, and jobs to the results.

import { element, valueText } from "../shared/dom";
import { highlight } from "../shared/listing";
import type { Result, Sample, Variant } from "../shared/result";
import { cancel, perform, showLog, showStatus } from "./activity";
import { Command, Example, fetchSetup, Format, Job, keepToken, Outcome, parseOutput, Setup } from "./api";
import { calibrationBlocks } from "./blocks";
import { Editor } from "./editor";
import { button, part } from "./page";
import { OnPick, showListing, showResults } from "./results";
import { Settings } from "./settings";
import { boardTarget, complete, fromFragment, State, toFragment } from "./state";

const typingPause = 300; // In milliseconds.

// One variant of a job, on one input.
function explainingJob(job: Job, { call, name, target, flags, provenance }: Result, { args }: Sample): Job {
  return {
    ...job,
    command: "explain",
    calls: call ? [`${name}(${args.map(valueText).join(", ")})`] : [],
    filter: call ? "" : name,
    input: call ? "" : args.join(),
    targets: [target],
    flags: flags ? [flags] : [],
    compilers: job.compilers.filter((compiler) => provenance.compiler.startsWith(`${compiler} `)),
  };
}

function save(name: string, text: string): void {
  const link = Object.assign(element("a"), { download: name, href: URL.createObjectURL(new Blob([text])) });
  link.click();
  URL.revokeObjectURL(link.href);
}

function copy(text: string, what: string): void {
  navigator.clipboard.writeText(text).then(
    () => showStatus(`Copied the ${what}`),
    () => showLog(`The browser refused to copy the ${what}:\n${text}`, false),
  );
}

class Playground {
  private readonly editor = new Editor(() => this.changed(typingPause), (key) => highlight(part("listing"), key));
  private readonly settings: Settings;
  private shown?: { job: Job; outcome: Outcome };
  private timer = 0;

  constructor(private readonly setup: Setup) {
    this.settings = new Settings(setup, () => this.changed(typingPause));
    this.connectButtons();
    part("cards").append(...setup.examples.map((example) => this.card(example)));
    addEventListener("hashchange", () => this.openLink());
    this.openLink();
  }

  private get state(): State {
    return { files: this.editor.sources, ...this.settings.values };
  }

  private connectButtons(): void {
    const onClick = (id: string, action: () => void): void => part(id).addEventListener("click", action);
    for (const command of ["run", "worst", "bound", "calibrate"] as const) {
      onClick(command, () => this.measure(command));
    }
    for (const format of ["json", "csv", "html"] as const) onClick(`download-${format}`, () => this.download(format));
    onClick("cancel", () => cancel("Cancelled"));
    onClick("examples", () => part<HTMLDialogElement>("gallery").showModal());
    onClick("share", () => copy(`${location.origin}/${toFragment(this.state)}`, "link"));
    onClick("copy-command", () => copy(this.shown?.outcome.command ?? "", "command"));
    addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
      if (key === "Enter" && (ctrlKey || metaKey)) this.measure("run");
    });
  }

  private card(example: Example): HTMLElement {
    const open = (): void => {
      part<HTMLDialogElement>("gallery").close();
      history.pushState(null, "", toFragment(complete(example))); // The Back button returns to the user's code.
      this.load(complete(example));
    };
    return button("", open, element("strong", "", example.title), element("span", "faint", example.about));
  }

  private openLink(): void {
    try {
      this.load(location.hash ? fromFragment(location.hash) : complete(this.setup.examples[0]));
    } catch (error) {
      this.editor.sources = [{ name: "main.c", text: "" }];
      this.settings.values = complete({});
      this.outdate();
      showLog((error as Error).message, true);
    }
  }

  private load(state: State): void {
    this.editor.sources = state.files;
    this.settings.values = state;
    this.changed(0);
  }

  // Figures for other code or settings fade, and cannot be used, until new ones replace them.
  private outdate(): void {
    clearTimeout(this.timer);
    cancel("");
    part("answer").toggleAttribute("inert", true);
    part("listing").replaceChildren();
    this.editor.showCycles([]);
  }

  private changed(delay: number): void {
    this.outdate();
    this.timer = setTimeout(() => {
      history.replaceState(null, "", toFragment(this.state));
      if (this.state.targets.includes(boardTarget)) showStatus("Click Measure to run this on the board");
      else this.measure("run");
    }, delay);
  }

  private async measure(command: Command): Promise<void> {
    this.outdate();
    history.replaceState(null, "", toFragment(this.state));
    const job = { ...this.state, command };
    const outcome = await perform(job);
    if (!outcome) return;
    this.editor.showDiagnostics(outcome.log);
    if (outcome.output) this.show(job, outcome);
  }

  private show(job: Job, outcome: Outcome): void {
    this.shown = { job, outcome };
    const { results = [], counters } = parseOutput(outcome);
    const variants = results.map((result, index) => ({ result, index, label: outcome.labels![index] }));
    const simulated = !job.targets.includes(boardTarget);
    const explain: OnPick = (variant, sample) => this.explain(job, variant, sample);
    showResults(counters ? calibrationBlocks(counters) : outcome.blocks!, variants, simulated ? explain : undefined);
    // Past status 0, the log only repeats the verdicts among the results.
    showLog(outcome.status === 0 ? outcome.log : "", false);
    part("command").textContent = outcome.command;
    part("exports").hidden = false;
    part("download-csv").hidden = part("download-html").hidden = Boolean(counters);
    part("answer").removeAttribute("inert");
  }

  private async explain(job: Job, variant: Variant, sample?: Sample): Promise<void> {
    let run = variant.result.bound?.path;
    if (sample) {
      const outcome = await perform(explainingJob(job, variant.result, sample));
      const results = outcome && parseOutput(outcome).results;
      run = results?.find(({ name }) => name === variant.result.name)?.explanations?.[0];
    }
    if (!run) return;
    this.editor.showCycles(run.lines);
    showListing(variant, run, (key) => this.editor.link(key));
  }

  private async download(format: Format): Promise<void> {
    if (!this.shown) return;
    const outcome = format === "json" ? this.shown.outcome : await perform({ ...this.shown.job, format });
    if (outcome?.output) save(`tickmark.${format}`, outcome.output);
  }
}

keepToken();
fetchSetup().then(
  (setup) => new Playground(setup),
  (error: Error) => showLog(error.message, true),
);
