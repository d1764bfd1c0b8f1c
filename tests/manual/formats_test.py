"""Opens the files that each release stored. A later release must still read them, so never edit a sample."""

import json
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

from pages import ROOT, TICKMARK


class Release010(unittest.TestCase):
    """The playground's tests open this release's share link."""

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        shutil.copytree(ROOT / "tests/manual/formats/0.1.0", self.folder, dirs_exist_ok=True)

    def tickmark(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run([str(TICKMARK), *arguments], cwd=self.folder, capture_output=True, text=True)

    def answer(self, *arguments: str) -> Any:
        run = self.tickmark(*arguments, "--format", "json")
        self.assertEqual(run.returncode, 0, run.stderr)
        return json.loads(run.stdout)

    def test_result(self) -> None:
        [change] = self.answer("compare", "result.json", "result.json", "--max-regression", "0")["changes"]
        figures = {figure["name"]: figure["old"] for figure in change["figures"]}
        self.assertEqual((change["name"], figures["max"], figures["upper bound"]), ("root", 39, 39))

    def test_shards(self) -> None:
        [result] = self.answer("merge", "shard-2.json", "shard-1.json")["results"]
        self.assertEqual(result["histogram"], [[11, 1], [17, 3], [23, 5], [29, 1]])
        self.assertEqual(result["worst"], {"args": [9], "cycles": 29})

    def test_checkpoint_is_recognised_and_kept(self) -> None:
        saved = (self.folder / "checkpoint.json").read_bytes()
        run = self.tickmark("worst", "triple.c", "-DFACTOR=3", "--call", "triple(1..4)", "--checkpoint", "checkpoint.json")
        self.assertEqual(run.returncode, 2)
        self.assertIn("checkpoint.json is of another", run.stderr)
        self.assertEqual((self.folder / "checkpoint.json").read_bytes(), saved)

    def test_suite_and_chip_file(self) -> None:
        results = self.answer("run")["results"]
        found = [(each["target"], each["flags"], each["provenance"]["wait_states"], each["budget"]) for each in results]
        self.assertEqual(found, [("sample", "-Os", 3, 100), ("sample", "-O3", 3, 100)])

    def test_serial_log(self) -> None:
        [result] = self.answer("run", "--serial", "serial.log")["results"]
        self.assertEqual([sample["cycles"] for sample in result["samples"]], [6, 52, 59, 59])

    def test_recorded_case(self) -> None:
        [case] = self.answer("replay", "cases.jsonl")["cases"]
        self.assertEqual((case["cycles"], case["expected"]), (9, 9))


if __name__ == "__main__":
    unittest.main()
