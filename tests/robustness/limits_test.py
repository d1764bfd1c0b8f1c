"""Input past a limit of docs/limits.md is refused, under a cap on memory and processor time."""

import os
import unittest

from workplace import Workplace

# A sanitizer reserves terabytes of addresses, so there the cap on memory is left out.
CAP = ["prlimit", "--cpu=60", *([] if "ASAN_OPTIONS" in os.environ else [f"--data={1 << 30}"])]


class LimitTest(Workplace):
    def setUp(self) -> None:
        super().setUp()
        self.build_elf()

    def test_refusals(self) -> None:
        os.truncate(self.write("huge.json", ""), (256 << 20) + 1)
        self.write("long.toml", "#" * ((64 << 10) + 1))
        self.write("deep.json", "[" * 1_000_000)
        (self.folder / "endless.c").symlink_to("/dev/zero")
        run = ("run", "f.elf", "--call=triple(1)")
        slow = ("run", "f.elf", "--engine=interpreter", "--jobs=1")
        compiled = ("run", "f.c", "--call=triple(1)", "--compile-commands")
        for cause, *command in (
            ("limit of 256 MiB", "merge", "huge.json"),
            ("limit of 64 KiB", *run, "--target=long.toml"),
            ("limit of 16 MiB", "run", "f.elf", '--call=first(file("/dev/zero"), 1)'),
            ("null bytes", "replay", "/dev/zero"),
            ("null bytes", *compiled, "/dev/zero"),
            ("a device", "run", "endless.c", "--call=f()"),
            ("not an ordinary file", *run, "--checkpoint=/dev/zero"),
            ("more than 64 deep", "merge", "deep.json"),
            ("more than 64 deep", *compiled, "deep.json"),
            ("more than 4096 combinations", *run, *["--target=cortex-m3"] * 65, *["--flags=-O1"] * 64),
            ("limit of a year", "worst", "f.elf", "--call=triple(any)", "--time=1e17h"),
            ("at most 1024", *run, "--jobs=1025"),
            ("at most 1000000", *run, "--repeat=1000001"),
            ("too many to finish", *slow, "--call=triple(1..99999)", "--repeat=1e6"),
        ):
            self.assertIn(cause, self.refusal(*command, under=CAP), command[:4])

    def test_slips_of_the_hand(self) -> None:
        run = ("run", "f.c", "--call=triple(1)")
        for cause, *command in (
            ("'rn' is not a command", "rn", "f.c"),
            ("only once", *run, "--clock=1MHz", "--clock=2MHz"),
            ("only mark thousands", *run, "--budget=1,5"),
            ("not a folder", *run, "--semihosting-folder=absent"),
            ("wrote no f.c", *run, "--flags=-fsyntax-only"),
        ):
            self.assertIn(cause, self.refusal(*command))

    def test_the_most_jobs_fit_in_memory(self) -> None:
        one_core = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))]
        result = self.result("run", "f.elf", "--call=triple(1..9000000)", "--jobs=1024", under=CAP + one_core)
        self.assertEqual(result["inputs"], 9_000_000)

    def test_large_buffers_are_measured_but_not_listed(self) -> None:
        result = self.result("run", "f.elf", "--call=first(zeros(100000), 1..700)", under=CAP)
        self.assertEqual(result["inputs"], 700)
        self.assertNotIn("samples", result)
        self.assertIn("not listed", result["notes"][0])

    def test_variants_compile_a_shared_source_once(self) -> None:
        self.write("other.c", "int other;")
        self.write("counting-gcc", '#!/bin/sh\necho "$@" >> commands\nexec arm-none-eabi-gcc "$@"').chmod(0o755)
        calls = ("--call=triple(1)", "--call=triple(2)", "--call=spin(0)")
        self.output("run", "f.c", "other.c", *calls, "--cc=./counting-gcc")
        words = (self.folder / "commands").read_text().split()
        self.assertEqual((words.count("other.c"), words.count("f.c")), (1, 2))


if __name__ == "__main__":
    unittest.main()
