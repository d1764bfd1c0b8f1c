"""A test's own folder and TMPDIR, which the command must leave clean."""

import json
import os
import subprocess
import tempfile
import time
import unittest
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

Json = dict[str, Any]

ROOT = Path(__file__).resolve().parents[2]
TICKMARK = os.environ.get("TICKMARK", str(ROOT / "build/tickmark"))
PATIENCE = 60  # Seconds. It only keeps a broken test from hanging.

SOURCE = """\
int triple(int x) { return 3 * x; }
int first(const char* bytes, int more) { return bytes[0] + more; }
int spin(int x) { while (x) __asm__ volatile(""); return x; }
"""


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


class Workplace(unittest.TestCase):
    def setUp(self) -> None:
        root = tempfile.TemporaryDirectory()
        self.addCleanup(root.cleanup)
        self.folder, self.temporary = Path(root.name, "Mes données"), Path(root.name, "tmp, à l'écart")
        self.folder.mkdir()
        self.temporary.mkdir()
        self.addCleanup(self.check_clean)
        self.write("f.c", SOURCE)

    def check_clean(self) -> None:
        self.assertEqual(list(self.temporary.iterdir()), [])
        self.assertEqual(list(self.folder.rglob("*.tmp")), [])

    def write(self, name: str, contents: str | bytes) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return path

    def start(self, *arguments: str, under: Sequence[str] = (), **streams: Any) -> subprocess.Popen[str]:
        """In a process group of its own. `under` is a command that starts it."""
        usual: Json = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        process = subprocess.Popen(
            [*under, TICKMARK, *arguments],
            cwd=self.folder,
            env=os.environ | {"TMPDIR": str(self.temporary)},
            start_new_session=True,
            encoding="utf-8",
            errors="replace",
            **(usual | streams),
        )
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.terminate)
        return process

    def finish(self, process: subprocess.Popen[str], status: int = 0) -> tuple[str, str]:
        """Its output and its messages. `status` is as a shell gives it."""
        out, err = process.communicate(timeout=PATIENCE)
        self.assertEqual(process.returncode if process.returncode >= 0 else 128 - process.returncode, status, err)
        return out, err

    def output(self, *arguments: str, **how: Any) -> str:
        return self.finish(self.start(*arguments, **how))[0]

    def result(self, *arguments: str, **how: Any) -> Json:
        return dict(json.loads(self.output(*arguments, "--format=json", **how))["results"][0])

    def refusal(self, *arguments: str, **how: Any) -> str:
        return self.finish(self.start(*arguments, **how), 2)[1]

    def tool(self, *command: str) -> None:
        subprocess.run(command, cwd=self.folder, check=True)

    def build_elf(self) -> None:
        self.output("build", "f.c", "--call=triple(1)", '--setup=first("", 0)', "--setup=spin(0)", "-o", "f.elf")
