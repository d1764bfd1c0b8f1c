"""A signal at any stage leaves no folder or process, and never costs an earlier file."""

import json
import os
import re
import subprocess
import unittest
from http.client import HTTPConnection
from pathlib import Path
from signal import SIGHUP, SIGINT, SIGKILL, SIGQUIT, SIGTERM
from urllib.parse import urlsplit

from workplace import PATIENCE, SOURCE, Workplace, wait_until

# It ignores polite signals, and has a child and a temporary file of its own.
STUCK_COMPILER = """\
#!/bin/sh
trap '' INT TERM HUP
mktemp
sleep 600 &
case "$*" in *f.c*) touch compiling ;; esac
wait
"""
NAPPER = """\
#include <stdio.h>
__attribute__((weak)) unsigned sleep(unsigned);
unsigned nap(unsigned seconds) { return fopen("napping", "w") ? sleep(seconds) : 0; }
"""
LONG_SWEEP = ("run", "f.c", "--call=triple(0..2000000000)", "--engine=interpreter", "--checkpoint=saved.json")


def descendants(pid: int) -> list[int]:
    try:
        lists = Path(f"/proc/{pid}/task").glob("*/children")
        children = [int(word) for file in lists for word in file.read_text().split()]
    except OSError:  # It, or one of its threads, has just ended.
        return []
    return children + [other for child in children for other in descendants(child)]


def has_socket(pid: int) -> bool:
    return any(file.is_socket() for file in Path(f"/proc/{pid}/fd").iterdir())


class SignalTest(Workplace):
    def stop(self, process: subprocess.Popen[str], number: int, status: int | None = None) -> tuple[str, str]:
        """Signals the process and then its group, as `timeout` does."""
        others = descendants(process.pid)
        os.kill(process.pid, number)
        os.killpg(process.pid, number)
        texts = self.finish(process, 128 + number if status is None else status)
        self.assertEqual([pid for pid in others if Path(f"/proc/{pid}").exists()], [])
        return texts

    def first_line(self, process: subprocess.Popen[str], stream: str = "stdout") -> str:
        return str(getattr(process, stream).readline())

    def test_while_compiling(self) -> None:
        self.write("stuck-gcc", STUCK_COMPILER).chmod(0o755)
        earlier = self.write("out.json", "earlier")
        commands = {"run": SIGINT, "worst": SIGTERM, "bound": SIGHUP, "explain": SIGQUIT, "build": SIGINT}
        for command, number in commands.items():
            with self.subTest(command):
                arguments = (command, "f.c", "--call=triple(1)", "--cc=./stuck-gcc", "-o", "out.json")
                process = self.start(*arguments, under=["prlimit", "--core=0"])
                wait_until((self.folder / "compiling").exists)
                (self.folder / "compiling").unlink()
                self.assertNotEqual(descendants(process.pid), [])
                self.stop(process, number)
                self.assertEqual(earlier.read_text(), "earlier")

    def test_a_sweep_gives_what_it_has(self) -> None:
        for number in (SIGINT, SIGTERM, SIGHUP):
            with self.subTest(number):
                saved = self.folder / "saved.json"
                process = self.start(*LONG_SWEEP, "--format=json")
                wait_until(saved.exists)
                result = json.loads(self.stop(process, number)[0])["results"][0]
                self.assertTrue(result["interrupted"])
                self.assertEqual(json.loads(saved.read_text())["results"][0]["inputs"], result["inputs"])
                saved.unlink()

    def test_partial_results_do_not_replace_a_baseline(self) -> None:
        baseline = self.write("baseline.json", "earlier")
        process = self.start(*LONG_SWEEP, "-o", "baseline.json")
        wait_until((self.folder / "saved.json").exists)
        self.assertIn("triple", self.stop(process, SIGINT)[1])
        self.assertEqual(baseline.read_text(), "earlier")

    def test_nohup_is_respected(self) -> None:
        process = self.start(*LONG_SWEEP, under=["nohup"])
        wait_until((self.folder / "saved.json").exists)
        process.send_signal(SIGHUP)
        self.stop(process, SIGTERM)

    def test_while_waiting_to_write(self) -> None:
        os.mkfifo(self.folder / "pipe")
        process = self.start("run", "f.c", "--call=triple(1..9999)", "--format=json", "-o", "pipe")
        with open(self.folder / "pipe", "rb") as unread:
            unread.read(1)
            self.stop(process, SIGINT)

    def test_work_that_is_stuck_ends_too(self) -> None:
        os.mkfifo(self.folder / "pipe")
        process = self.start("run", "f.c", '--call=first(file("pipe"), 1)')
        with open(self.folder / "pipe", "wb"):
            self.stop(process, SIGTERM)

    def test_a_killed_sweep_leaves_no_folder(self) -> None:
        process = self.start(*LONG_SWEEP)
        wait_until((self.folder / "saved.json").exists)
        self.stop(process, SIGKILL)
        for draft in self.folder.glob("*.tmp"):  # Only SIGKILL can leave one.
            draft.unlink()

    def test_while_simulating(self) -> None:
        self.write("main.c", '#include <stdio.h>\nvolatile int n;\nint main(void) { puts("up"); for (;;) ++n; }')
        process = self.start("sim", "main.c", "--max-cycles=1e15")
        self.assertEqual(self.first_line(process), "up\n")
        self.stop(process, SIGTERM)

    def test_while_a_benchmark_runs_on_the_host(self) -> None:
        self.write("host.c", NAPPER)
        process = self.start("run", "host.c", "--call=nap(600)", "--target=host")
        wait_until((self.folder / "napping").exists)
        self.stop(process, SIGHUP)

    def test_while_probing(self) -> None:
        self.write("idle.c", "int main(void) { return 0; }")
        board = self.start("sim", "idle.c", "--gdb=0")
        address = re.findall(r"127\.0\.0\.1:\d+", self.first_line(board, "stderr"))[0]
        process = self.start("run", "f.c", "--call=spin(1)", "--max-cycles=1e15", "--probe", address)
        wait_until(lambda: has_socket(process.pid))
        self.assertRegex("".join(self.stop(process, SIGINT)), "Stopped early|interrupted")
        self.assertIn("cycles", self.result("run", "f.c", "--call=triple(1)", "--probe", address))
        self.stop(board, SIGTERM)

    def test_while_serving_a_job(self) -> None:
        process = self.start("serve", "--port=0")
        url = urlsplit(self.first_line(process).strip())
        job = {"files": [{"name": "f.c", "text": SOURCE}], "calls": ["triple(0..2000000000)"]}
        connection = HTTPConnection(url.netloc, timeout=PATIENCE)
        self.addCleanup(connection.close)
        headers = {"X-Tickmark-Token": url.query.removeprefix("token="), "Content-Type": "application/json"}
        connection.request("POST", "/api/job", json.dumps(job), headers)
        wait_until(lambda: len(descendants(process.pid)) >= 3)
        self.stop(process, SIGHUP, status=0)


if __name__ == "__main__":
    unittest.main()
