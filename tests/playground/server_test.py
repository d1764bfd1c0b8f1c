"""The server's guards, its sandbox and its limits."""

import json
import os
import shlex
import subprocess
import tempfile
import time
import unittest
from contextlib import ExitStack
from pathlib import Path

from playground import TICKMARK, Json, Server, job, serving, simulated_board

ENDLESS = "int f(int x) { for (;;) __asm__ volatile(\"\"); }"
# Each input stays below the limit of cycles, and all together take minutes.
SLOW = job("int f(int x) { for (volatile int i = 0; i < 100000; ++i); return x; }", calls=["f(1..1000000)"])


class ServerTest(unittest.TestCase):
    server: Server

    @classmethod
    def setUpClass(cls) -> None:
        cls.server = cls.enterClassContext(serving("--jobs", "1", "--time-limit", "100s"))

    def folder(self) -> Path:
        return Path(self.enterContext(tempfile.TemporaryDirectory()))

    def assert_refused(self, answer: Json, status: int, reason: str) -> None:
        self.assertEqual(answer["http"], status, answer)
        self.assertIn(reason, answer["error"])

    def assert_answers(self, server: Server) -> None:
        self.assertEqual(server.results(job())[0]["samples"][3]["returned"], 12)

    def test_the_equivalent_command_gives_the_same_counts(self) -> None:
        request = job(flags=["-O0 -DX='a b'"], targets=["stm32f407", "msp430g2553"], compilers=["clang"])
        answer, folder = self.server.answer(request), self.folder()
        (folder / "f.c").write_text(request["files"][0]["text"])
        direct = subprocess.check_output([TICKMARK, *shlex.split(answer["command"])[1:], "--format=json"], cwd=folder)
        ours, theirs = (json.loads(text)["results"] for text in (answer["outcome"]["output"], direct))
        self.assertEqual(len(ours), 2)
        self.assertEqual([each["samples"] for each in ours], [each["samples"] for each in theirs])

    def test_needs_its_token_host_and_origin(self) -> None:
        self.assert_refused(self.server.answer(b"", {"X-Tickmark-Token": ""}), 403, "token")
        self.assert_refused(self.server.answer(b"", {"X-Tickmark-Token": "0" * 32}), 403, "token")
        self.assert_refused(self.server.answer(b"", {"Host": "other.invalid"}), 403, "Host")
        self.assert_refused(self.server.answer(b"", {"Origin": "http://other.invalid"}), 403, "Origin")
        for path in ("/", "/api/setup"):
            status, text = self.server.get(path)
            self.assertEqual(status, 403)
            self.assertNotIn(self.server.token, text)

    def test_refuses_what_is_not_on_its_lists(self) -> None:
        flags = ["-I/tmp", "-include x.h", "-fplugin=x.so", "-Wl,-T,x", "-Wa,-I.", "-B.", "@x", "-specs=x", "-O2 -o x"]
        cases = [(job(flags=[flag]), "does not allow the flag") for flag in flags] + [
            (job(targets=["host"]), "no target"),
            (job(targets=["chip.toml"]), "no target"),
            (job(targets=["board"]), "no target"),
            (job(compilers=["./cc"]), "no compiler"),
            (job(command="sim"), "no command"),
            (job(calls=['f({1, file ("x")})']), "file()"),
            (job(calls=["--semihosting-folder=."]), "expected"),
            (job(name="../f.c"), "cannot name a file"),
            (job(name="-f.c"), "cannot name a file"),
            (job(flags=["-O2"] * 17), "combinations"),
            (job(calls="f(1)"), "not a job"),
        ]
        for request, reason in cases:
            with self.subTest(request):
                self.assert_refused(self.server.answer(request), 400, reason)
        self.assert_refused(self.server.answer(b"[" * 200_000), 400, "not a job")

    def test_sources_cannot_read_outside_the_job(self) -> None:
        for parent in (None, Path(TICKMARK).parent):
            private = Path(self.enterContext(tempfile.TemporaryDirectory(dir=parent)), "private.h")
            private.write_text("int leaked;\n")
            for path in (private, f"../{private}", f"/proc/1/root{private}"):
                for reader in (f'#include "{path}"', f'__asm__(".incbin \\"{path}\\"");'):
                    outcome = self.server.answer(job(f"{reader}\nint f(int x) {{ return x; }}"))["outcome"]
                    self.assertEqual(outcome["status"], 2)
                    self.assertRegex(outcome["log"], "No such file|file not found")

    def test_sources_can_read_the_jobs_own_files(self) -> None:
        request = job('#include "own.h"\n__asm__(".incbin \\"own.h\\"");\nint f(int x) { return N; }')
        request["files"].append({"name": "own.h", "text": "#define N 7\n"})
        self.assertEqual(self.server.results(request)[0]["samples"][0]["returned"], 7)

    def test_semihosting_opens_no_file(self) -> None:
        source = """int f(int x) {
          const void* block[] = {"f.c", 0, (void*)3};
          register int r0 __asm__("r0") = 1;
          register void* r1 __asm__("r1") = block;
          __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
          return r0;
        }"""
        self.assertEqual(self.server.results(job(source))[0]["samples"][0]["returned"], -1)

    def test_an_endless_loop_is_a_fault(self) -> None:
        self.assertEqual(self.server.results(job(ENDLESS, calls=["f(1)"]))[0]["faults"][0]["kind"], "cycle limit")

    def test_a_template_explosion_is_stopped(self) -> None:
        source = """template <int N, class T> struct Fork : Fork<N - 1, T*>, Fork<N - 1, T[1]> {};
                    template <class T> struct Fork<0, T> {};
                    int f(int) { return sizeof(Fork<60, int>); }"""
        with serving("--time-limit", "2s") as server:
            self.assertIn("limit of 2 s", server.answer(job(source, "f.cpp"))["error"])
            self.assertEqual(server.get(f"/?token={server.token}")[0], 200)

    @unittest.skipIf("ASAN_OPTIONS" in os.environ, "a sanitized build has no cap on memory")
    def test_a_compiler_cannot_take_all_memory(self) -> None:
        source = "__asm__(\".rept 2000000000\\nnop\\n.endr\");\nint f(int x) { return x; }"
        self.assertRegex(self.server.answer(job(source))["outcome"]["log"], "out of memory|exhausted")
        self.assert_answers(self.server)

    def test_a_huge_body_is_refused(self) -> None:
        self.assert_refused(self.server.answer(b" " * 20_000_000), 413, "256 KiB")
        self.assert_refused(self.server.answer(b"", {"Content-Length": str(1 << 40)}), 413, "256 KiB")
        self.assert_refused(self.server.answer(b"", {"Transfer-Encoding": "chunked"}), 411, "length")
        self.assert_refused(self.server.answer(b"", {"Content-Encoding": "gzip"}), 415, "uncompressed")
        self.assert_answers(self.server)

    def test_a_full_queue_says_busy_and_hanging_up_frees_it(self) -> None:
        with ExitStack() as clients:
            first, *waiting = (clients.enter_context(self.server.post(SLOW)) for _ in range(17))
            self.assertEqual({each.status for each in waiting}, {200})
            self.assert_refused(self.server.answer(job()), 503, "busy")
            self.assertTrue(any("inputs" in json.loads(line).get("progress", "") for line in first))
        while (answer := self.server.answer(job()))["http"] == 503:
            time.sleep(0.1)
        self.assertEqual(answer["outcome"]["status"], 0)

    def test_does_not_start_without_a_working_sandbox(self) -> None:
        folder = self.folder()
        (folder / "bwrap").write_text("#!/bin/sh\necho no namespaces here >&2\nexit 1\n")
        (folder / "bwrap").chmod(0o755)
        environment = os.environ | {"PATH": f"{folder}:{os.environ['PATH']}"}
        command = [TICKMARK, "serve", "--port=0"]
        ended = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)
        self.assertEqual((ended.returncode, ended.stdout), (2, ""))
        self.assertIn("no namespaces here", ended.stderr)

    def test_measures_on_a_board(self) -> None:
        with simulated_board() as probe, serving("--probe", probe) as server:
            [result] = server.results(job(targets=["board"]))
            self.assertEqual((result["backend"], result["samples"][3]["returned"]), ("probe", 12))
            self.assert_refused(server.answer(job(targets=["board"], command="bound")), 400, "simulator")


if __name__ == "__main__":
    unittest.main()
