"""Where results go: links, devices, pipes, full disks and the command's own inputs."""

import os
import stat
import unittest
from signal import SIGPIPE

from workplace import Workplace

RUN = ("run", "f.c", "--call=triple(1..9)")
CHATTER = '#include <stdio.h>\nint main(void) { for (;;) puts("again"); }'


class WritingTest(Workplace):
    def closed_pipe(self) -> int:
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        return writer

    def test_links_and_permissions_are_kept(self) -> None:
        private = self.write("real/private.txt", "earlier")
        private.chmod(0o600)
        for link, file in {"link": "real/private.txt", "dangling": "real/new.txt", "long": "n" * 255}.items():
            (self.folder / link).symlink_to(file)
            self.output("targets", "-o", link)
            self.assertTrue((self.folder / link).is_symlink())
            self.assertIn("stm32f407", (self.folder / file).read_text())
        self.assertEqual(stat.S_IMODE(private.stat().st_mode), 0o600)

    def test_a_pipe_and_a_device_are_written_in_place(self) -> None:
        os.mkfifo(self.folder / "pipe")
        process = self.start("targets", "-o", "pipe")
        self.assertIn("stm32f407", (self.folder / "pipe").read_text())
        self.finish(process)
        self.assertTrue((self.folder / "pipe").is_fifo())

        log = self.write("log", "earlier\n")
        with log.open("a") as appending:
            self.output("targets", "-o", "/dev/stdout", stdout=appending)
        self.assertRegex(log.read_text(), "(?s)^earlier\n.*stm32f407")

    def test_a_bad_place_is_refused_before_the_work(self) -> None:
        (self.folder / "loop").symlink_to("loop")
        causes = {"absent/out": "no folder", ".": "Is a directory", "f.c/out": "Not a directory", "loop": "links"}
        if os.geteuid() != 0:
            self.write("locked", "earlier").chmod(0o444)
            causes["locked"] = "Permission denied"
        for place, cause in causes.items():
            for option in ("--output", "--checkpoint"):
                self.assertIn(cause, self.refusal("run", "missing.c", "--call=f(1)", option, place))

    def test_an_input_is_never_replaced(self) -> None:
        self.write("a.json", "{}")
        self.write("chip.toml", "extends = 'stm32f407'")
        self.write("tickmark.toml", "files = 'f.c'\ncall = 'triple(1)'")
        (self.folder / "link").symlink_to("f.c")
        for command in (
            (*RUN, "-o", "link"),
            (*RUN, "--target=chip.toml", "-o", "./chip.toml"),
            (*RUN, "--checkpoint=new.json", "-o", "new.json"),
            ("build", "f.c", "-o", "f.c"),
            ("run", "-o", "f.c"),
            ("run", "-o", "tickmark.toml"),
            ("run", "--serial=a.json", "-o", "a.json"),
            ("compare", "a.json", "b.json", "-o", "a.json"),
            ("merge", "a.json", "-o", "a.json"),
            ("replay", "a.json", "-o", "a.json"),
        ):
            self.assertIn("would replace", self.refusal(*command), command)

    def test_a_full_disk_keeps_the_earlier_file(self) -> None:
        self.build_elf()
        sweep = ("run", "f.elf", "--call=triple(1..999)")
        build = ("build", "f.elf", "--call=triple(1)")
        for command in ((*sweep, "-o", "out.json"), (*build, "-o", "out.elf"), ("manual", "-o", "out")):
            earlier = self.write(command[-1], "earlier")
            self.assertIn("make room", self.refusal(*command, under=["prlimit", "--fsize=500"]))
            self.assertEqual(earlier.read_text(), "earlier")

        self.assertIn("make room", self.refusal(*sweep, "--checkpoint=saved.json", under=["prlimit", "--fsize=5000"]))
        self.assertEqual(self.result(*sweep, "--checkpoint=saved.json"), self.result(*sweep))

    def test_a_full_temporary_folder(self) -> None:
        for size in (100, 4000):
            cap = ["prlimit", f"--fsize={size}", "--core=0"]
            self.assertRegex(self.refusal(*RUN, under=cap), "(?i)file (size|too large)")

    def test_standard_output_is_full_or_closed(self) -> None:
        self.write("chatter.c", CHATTER)
        for command in (RUN, ("sim", "chatter.c"), ("targets",), ("--help",), ("serve", "--port=0")):
            with self.subTest(command), open("/dev/full", "w") as full:
                self.assertIn("No space left", self.refusal(*command, stdout=full))
                self.assertEqual(self.finish(self.start(*command, stdout=self.closed_pipe()), 128 + SIGPIPE)[1], "")

    def test_results_that_cannot_be_written_are_shown(self) -> None:
        self.assertIn("triple(1..9) on stm32f407", self.refusal(*RUN, "-o", "/dev/full"))

    def test_messages_that_no_one_reads_cost_no_result(self) -> None:
        self.write("warns.c", "#warning look\nint f(void) { return 1; }")
        self.assertIn("cycles", self.result("run", "warns.c", "--call=f()", stderr=self.closed_pipe()))
        self.finish(self.start("run", "missing.c", "--call=f()", stderr=self.closed_pipe()), 2)


if __name__ == "__main__":
    unittest.main()
