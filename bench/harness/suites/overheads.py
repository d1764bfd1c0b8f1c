"""Tickmark against itself: what interrupts and explanations add to a run of a billion cycles."""

from pathlib import Path

from harness.process import BenchError, least_cpu_seconds, require_same
from harness.programs import BENCH, DEFAULT
from harness.report import Verdict, compare, mean_verdict
from harness.session import Session
from harness.tickmark import Measurement, build_options

CYCLES = 10**9


def rounds_for_a_long_run(session: Session, program: Path) -> int:
    sample = 100
    cycles = session.tickmark.measure([program], f"workload({sample})", *build_options(DEFAULT)).cycles
    return session.scaled(CYCLES * sample // cycles)


def speed_under_systick(session: Session, program: Path, megahertz: int) -> float:
    cycles_a_millisecond = 1000 * megahertz
    options = [*build_options(DEFAULT), "--clock", f"{megahertz}MHz", "--cold"]
    rounds = rounds_for_a_long_run(session, program)
    runs: dict[int, Measurement] = {}

    def run_with(period: int) -> float:
        files = [BENCH / "drivers/ticking.c", program]
        runs[period] = session.tickmark.measure(files, f"ticking({rounds}, {period})", *options)
        return runs[period].cost.cpu_seconds

    without, under = least_cpu_seconds([lambda: run_with(0), lambda: run_with(cycles_a_millisecond)], repeats=3)
    ticking = runs[cycles_a_millisecond]
    ticks, checksum = divmod(ticking.returned[0], 2**32)
    require_same(f"the checksum of {program.stem} under SysTick", checksum, runs[0].returned[0])
    if abs(ticks - ticking.cycles / cycles_a_millisecond) > 2:
        raise BenchError(f"{program.stem} saw {ticks} interrupts in {ticking.cycles} cycles")
    return compare(program.stem, "without", without, "with", under)


def systick(session: Session) -> list[Verdict]:
    """Firmware with a 1 kHz SysTick interrupt, against itself without"""
    verdicts = []
    for megahertz in (16, 168):  # The default target out of reset, and at its fastest.
        ratios = [speed_under_systick(session, program, megahertz) for program in session.programs]
        verdicts += mean_verdict(f"With a 1 kHz SysTick at {megahertz} MHz", "itself without", ratios, 0.9)
    return verdicts


def cost_of_explaining(session: Session, program: Path) -> float:
    call = f"workload({rounds_for_a_long_run(session, program)})"
    counted = session.tickmark.measure([program], call, *build_options(DEFAULT))
    explained = session.tickmark.measure([program], call, *build_options(DEFAULT), command="explain")
    require_same(f"the cycles that `explain` gives {program.stem}", explained.cycles, counted.cycles)
    return compare(program.stem, "explain", explained.cost.cpu_seconds, "run", counted.cost.cpu_seconds)


def explain(session: Session) -> list[Verdict]:
    """`explain` on a billion cycles, against `run`"""
    costs = {program.stem: cost_of_explaining(session, program) for program in session.programs}
    worst = max(costs, key=lambda name: costs[name])
    return [Verdict(f"Time of explain at worst, {worst}", "run", costs[worst], 3, is_ceiling=True)]
