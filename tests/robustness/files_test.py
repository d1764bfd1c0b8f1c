"""Files as people save them give the results of clean ones."""

import json
import unittest
from collections.abc import Callable

from workplace import ROOT, Json, Workplace

SAVERS: dict[str, Callable[[str], bytes]] = {
    "Notepad": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "Latin-1": lambda text: text.encode("latin-1"),
}

HEADER = "// Zähler\n#define START \\\n  3\n"
SCALE = """\
#include "début.h"  // café
static int step(int sum, float x) { return sum * 3 + x; }
int scale(unsigned char n, float x) {
  int sum = START;
  while (n--) sum = step(sum, x);
  return sum;
}
"""
ASSEMBLY = ".syntax unified\n.thumb\n.global next\n.thumb_func\nnext:  @ café\n  adds r0, #1\n  bx lr\n"
CASE = {"id": "a", "chip": "stm32f100", "code": {"0x8000000": "0321"}, "start": "0x8000000", "stop": "0x8000002"}
CALL = "--call=scale(0..3, 2)"
MACHINE = ["-mcpu=cortex-m4", "-mthumb", "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16", "-O2"]


def substance(result: Json) -> Json:
    """The counts, the arguments as they were passed, and the cycles of each source line."""
    listing = json.dumps(result.get("explanations"), ensure_ascii=False)
    return {"samples": repr(result["samples"]), "notes": result.get("notes"), "listing": listing}


class TextTest(Workplace):
    def check(self, files: dict[str, str], *command: str, utf16: str | None = None) -> None:
        """The same output for each way of saving, and a clear refusal of the file `utf16` in UTF-16."""

        def output(save: Callable[[str], bytes]) -> Json:
            for name, text in files.items():
                self.write(name, save(text))
            document = json.loads(self.output(*command, "--format=json"))
            return substance(document["results"][0]) if "results" in document else dict(document)

        clean = output(str.encode)
        for name, save in SAVERS.items():
            self.assertEqual(output(save), clean, name)
        if utf16:
            self.write(utf16, files[utf16].encode("utf-16"))
            self.assertRegex(self.refusal(*command), f"^tickmark: [^\n]*{utf16} .* UTF-16 .* UTF-8\n$")

    def test_sources(self) -> None:
        source = SCALE.replace("début", "start")
        self.check({"mon calcul.c": source, "start.h": HEADER}, "explain", "mon calcul.c", CALL, utf16="start.h")
        self.check({"é.cpp": source, "start.h": HEADER}, "run", "é.cpp", CALL, "--cc=clang", utf16="é.cpp")

    def test_assembly(self) -> None:
        for name, compiler in (("a b.s", "arm-none-eabi-gcc"), ("a b.s", "clang"), ("a b.S", "arm-none-eabi-gcc")):
            self.check({name: ASSEMBLY}, "run", name, "--call=next(1)", "--cc", compiler, utf16=name)

    def test_chip_files_and_suites(self) -> None:
        files = {
            "sub/my chip.toml": "# Café\nextends = 'stm32f100'  # é",
            "sub/tickmark.toml": "# Café\nfiles = '../f.c'\ncall = 'triple(1..3)'\n",
        }
        self.check(files, "run", "--config=sub/tickmark.toml", "--target=sub/my chip.toml", utf16="sub/tickmark.toml")

    def test_json_files(self) -> None:
        entry = {"directory": ".", "file": "f.c", "command": "cc -O1 -DBY=Zoë f.c"}
        files = {"db.json": json.dumps([entry], indent=1, ensure_ascii=False)}
        self.check(files, "run", "f.c", "--call=triple(1)", "--compile-commands=db.json", utf16="db.json")
        self.check({"cases": f"{json.dumps(CASE)}\n\n"}, "replay", "cases", utf16="cases")
        results = self.output("run", "f.c", "--call=triple(1)", "--format=json")
        self.write("new.json", results)
        self.check({"old.json": results}, "compare", "old.json", "new.json", utf16="old.json")

    def test_serial_logs(self) -> None:
        log = "Démarrage\n" + self.output("sim", str(ROOT / "examples/library/standalone.c"))
        self.check({"uart log": log}, "run", "--serial=uart log")
        clean = self.result("run", "--serial=uart log")
        self.write("uart log", log.encode("utf-16"))
        self.assertEqual(self.result("run", "--serial=uart log"), clean)

    def test_an_edited_chip_file_is_another_model(self) -> None:
        def model(text: str) -> str:
            self.write("chip.toml", f"extends = 'stm32f407'\n{text}")
            result = self.result("run", "f.c", "--call=triple(1)", "--target=chip.toml")
            return str(result["provenance"]["timing_model"])

        plain = model("")
        self.assertEqual(model("# A comment\r\n"), plain)
        self.assertNotEqual(model("fpu = true"), plain)


class ElfTest(Workplace):
    def setUp(self) -> None:
        super().setUp()
        self.write("début.h", HEADER)
        self.write("scale.c", SCALE)
        self.write("main.c", "int main(void) { return 0; }")

    def link(self, compiler: list[str], *flags: str) -> None:
        self.tool(*compiler, *MACHINE, *flags, "-c", "scale.c")
        self.output("build", "scale.o", "main.c", "--flags=-Wl,--undefined=scale", "-o", "a.elf")

    def explained(self, file: str = "a.elf", *more: str) -> Json:
        return substance(self.result("explain", file, CALL, *more))

    def test_kinds_of_dwarf(self) -> None:
        for compiler in (["arm-none-eabi-gcc"], ["clang", "--target=arm-none-eabi"]):
            self.link(compiler, "-gdwarf-5")
            clean = self.explained()
            self.assertIn("sum * 3 + x", clean["listing"])
            for flags in (["-gdwarf-4"], ["-gdwarf-5", "-gsplit-dwarf"], ["-gdwarf-4", "-gsplit-dwarf"]):
                with self.subTest(compiler=compiler[0], flags=flags):
                    self.link(compiler, *flags)
                    self.assertEqual(self.explained(), clean)

    def test_compressed_and_separate_debug_information(self) -> None:
        self.link(["arm-none-eabi-gcc"], "-g")
        clean = self.explained()
        self.tool("arm-none-eabi-objcopy", "--only-keep-debug", "a.elf", "a.debug")
        for options in (
            ["--compress-debug-sections=zlib"],
            ["--compress-debug-sections=zlib-gnu"],
            ["--strip-debug", "--add-gnu-debuglink=a.debug"],
            ["--strip-all", "--add-gnu-debuglink=a.debug"],
        ):
            with self.subTest(options):
                self.tool("arm-none-eabi-objcopy", *options, "a.elf", "b.elf")
                self.assertEqual(self.explained("b.elf"), clean)
        self.assertIn("nothing to load", self.refusal("sim", "a.debug"))
        self.write("a.debug", (self.folder / "a.debug").read_bytes() + b"of another build")
        self.assertIn("stripped", self.refusal("run", "b.elf", CALL))

    def test_line_tables_alone_give_no_types(self) -> None:
        self.write("scale.c", "static int two(int x) { return 2 * x; } int scale(int n, int x) { return n + two(x); }")
        for compiler in (["arm-none-eabi-gcc"], ["clang", "--target=arm-none-eabi"]):
            self.link(compiler, "-g1")
            result = self.result("run", "a.elf", CALL)
            self.assertEqual([sample["returned"] for sample in result["samples"]], [4, 5, 6, 7])

    def test_stripped(self) -> None:
        self.link(["arm-none-eabi-gcc"], "-g")
        self.tool("arm-none-eabi-strip", "a.elf")
        self.assertIn("stripped", self.refusal("run", "a.elf", CALL))
        self.output("sim", "a.elf")

    def test_flags_that_strip_change_nothing(self) -> None:
        self.assertEqual(self.explained("scale.c", "--flags=-g0 -s -gsplit-dwarf"), self.explained("scale.c"))
        for_the_linker = "--flags=-ggdb0 -Wl,--gc-sections,-s -Xlinker -s -O0"
        self.assertEqual(self.explained("scale.c", for_the_linker), self.explained("scale.c", "--flags=-O0"))


if __name__ == "__main__":
    unittest.main()
