"""Reads the manual's pages: their code blocks, code spans, links and anchors.

docs/extending.md describes the `<!-- test: ... -->` comment that can stand before a block.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token

ROOT = Path(__file__).resolve().parents[2]
TICKMARK = Path(os.environ.get("TICKMARK", ROOT / "build/tickmark")).resolve()


@dataclass
class Block:
    line: int
    language: str
    text: str
    mark: str

    def marked(self, prefix: str) -> str | None:
        """The rest of the mark, if it begins with the prefix."""
        return self.mark.removeprefix(prefix).strip() if self.mark.startswith(prefix) else None

    def commands(self) -> list[tuple[str, str | None]]:
        """Each command, with the output that the page shows for it, if it shows any."""
        text = self.text.replace("\\\n", "")
        if self.language == "console":
            parts = re.split(r"^\$ (.*)\n", text, flags=re.MULTILINE)
            return list(zip(parts[1::2], parts[2::2]))
        lines = text.splitlines() if self.language == "sh" else []
        return [(line, None) for line in lines if line and not line.startswith("#")]


class Page:
    def __init__(self, path: Path) -> None:
        self.path, self.name, self.text = path, str(path.relative_to(ROOT)), path.read_text()
        self.tokens: list[Token] = MarkdownIt("commonmark").enable("table").parse(self.text)

    def blocks(self) -> Iterator[Block]:
        for before, token in zip(self.tokens, self.tokens[1:]):
            if token.type not in ("fence", "code_block") or not token.map:
                continue
            mark = re.fullmatch(r"<!-- test: (.*) -->\s*", before.content)
            language = token.info or ("console" if token.content.startswith("$ ") else "sh")
            yield Block(token.map[0] + 1, language, token.content, mark[1] if mark else "")

    def inline(self, *kinds: str) -> Iterator[Token]:
        return (child for token in self.tokens for child in token.children or [] if child.type in kinds)

    def spans(self) -> list[str]:
        return [token.content for token in self.inline("code_inline")]

    def links(self) -> list[str]:
        return [str(token.attrGet("href") or token.attrGet("src")) for token in self.inline("link_open", "image")]

    def anchors(self) -> set[str]:
        """As GitHub names them."""
        titles = (title.content for tag, title in zip(self.tokens, self.tokens[1:]) if tag.type == "heading_open")
        return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def pages() -> list[Page]:
    return [Page(path) for pattern in ("*.md", "docs/*.md", "bench/**/*.md") for path in sorted(ROOT.glob(pattern))]
