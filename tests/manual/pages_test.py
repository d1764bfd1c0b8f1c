"""Holds the manual against the program: its examples, its options and its links."""

import difflib
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

from pages import ROOT, TICKMARK, Block, Page, pages


def help_of(*command: str) -> str:
    return subprocess.run([str(TICKMARK), *command, "--help"], capture_output=True, text=True, check=True).stdout


def options_in(text: str) -> set[str]:
    return set(re.findall(r"(?<![\w=-])(--[a-z][\w-]*|-[a-zA-Z](?![\w-]))", text))


@cache
def options_by_command() -> dict[str, set[str]]:
    commands = re.findall(r"^  ([a-z]+) ", help_of(), re.MULTILINE)
    return {name: options_in(" ".join(re.findall(r"^  (-\S+)", help_of(name), re.MULTILINE))) for name in commands}


def shows(shown: str, printed: str) -> bool:
    """A line of three dots stands for any lines."""
    parts = re.split(r"^ *\.\.\.\n", shown, flags=re.MULTILINE)
    return re.fullmatch(r"(?:.*\n)*?".join(map(re.escape, parts)), printed) is not None


class Examples(unittest.TestCase):
    def test_do_what_the_pages_show(self) -> None:
        for page in pages():
            with tempfile.TemporaryDirectory() as folder:
                shutil.copytree(ROOT / "examples", Path(folder, "examples"))
                for block in page.blocks():
                    with self.subTest(f"{page.name}:{block.line}"):
                        self.follow(block, Path(folder))

    def follow(self, block: Block, folder: Path) -> None:
        if name := block.marked("save as "):
            (folder / name).write_text(block.text)
        elif name := block.marked("quotes "):
            self.assertIn(block.text, (ROOT / name).read_text())
        elif not block.marked("needs ") and re.search(r"\btickmark ", block.text):
            self.assertRegex(block.mark, r"^(exits with \d+)?$")
            commands = block.commands()
            for place, (command, shown) in enumerate(commands, 1):
                status = int(block.marked("exits with ") or 0) if place == len(commands) else 0
                self.check(command, shown, status, folder)

    def check(self, command: str, shown: str | None, status: int, folder: Path) -> None:
        environment = os.environ | {"PATH": f"{TICKMARK.parent}:{os.environ['PATH']}"}
        run = subprocess.run(["bash", "-o", "pipefail", "-c", command], cwd=folder, env=environment, text=True,
                             stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=300)
        self.assertEqual(run.returncode, status, f"{command}\n{run.stdout}")
        if shown is not None and not shows(shown, run.stdout):
            changes = difflib.unified_diff(shown.splitlines(True), run.stdout.splitlines(True), "shown", "printed")
            self.fail(f"{command}\n{''.join(changes)}")


class Options(unittest.TestCase):
    def test_of_every_command_line_exist(self) -> None:
        for page in pages():
            for text in page.spans() + [block.text for block in page.blocks() if block.language != "text"]:
                unquoted = re.sub(r"'[^'\n]*'|\\\n", "", text)
                for command, rest in re.findall(r"(?<![\w.-])tickmark ([a-z]+)([^|&;#\n]*)", unquoted):
                    with self.subTest(f"{page.name}: tickmark {command}{rest}"):
                        self.assertIn(command, options_by_command())
                        self.assertEqual(options_in(rest) - options_by_command()[command], set())

    def test_named_in_the_text_exist(self) -> None:
        known = options_in(help_of()).union(*options_by_command().values())
        for page in pages():
            if page.name.startswith("bench/") or page.name == "docs/performance.md":
                continue  # They name the options of `./dev bench`.
            named = {re.split("[ =]", span)[0] for span in page.spans() if re.match("--[a-z]", span)}
            self.assertEqual(named - known, set(), page.name)

    def test_are_in_the_reference_with_their_commands(self) -> None:
        reference = Page(ROOT / "docs/reference.md")
        self.assertEqual(options_by_command().keys() - {span.split()[0] for span in reference.spans()}, set())
        listed = {command: {"-h", "--help"} for command in options_by_command()}
        for names, commands in re.findall(r"^\| (`-.*?) \|.*\| (.*) \|$", reference.text, re.MULTILINE):
            for command in commands.split(", "):
                listed[command] |= options_in(names)
        for command, options in options_by_command().items():
            with self.subTest(command):
                self.assertEqual(listed[command], options)


class Links(unittest.TestCase):
    def test_lead_somewhere(self) -> None:
        for page in pages():
            for link in map(urlsplit, page.links()):
                if link.scheme:
                    continue
                with self.subTest(f"{page.name}: {link.geturl()}"):
                    target = (page.path.parent / link.path).resolve() if link.path else page.path
                    self.assertTrue(target.exists())
                    if link.fragment:
                        self.assertIn(link.fragment, Page(target).anchors())

    def test_in_the_readme_reach_every_page(self) -> None:
        linked = {urlsplit(link).path for link in Page(ROOT / "README.md").links()}
        self.assertEqual({page.name for page in pages() if page.name.startswith("docs/")} - linked, set())

    def test_paths_named_in_the_text_exist(self) -> None:
        for page in pages():
            for span in page.spans():
                if re.fullmatch(r"(bench|cmake|examples|include|runtime|src|targets|tests|web)/[\w./-]*", span):
                    self.assertTrue((ROOT / span).exists(), f"{page.name}: {span}")


if __name__ == "__main__":
    unittest.main()
