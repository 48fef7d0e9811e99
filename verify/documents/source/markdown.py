"""Markdown as the tokens of a LaTeX document with the same mathematics.

markdown-it finds the blocks. Formulas are then found in the text that is left, and not block by block,
because MathJax lets a display run across what Markdown takes for a list or a heading.
"""

import re
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.token import Token as Block
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.colon_fence import colon_fence_plugin
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from workings.derivations.formulas.latex.tokens import (
    DIRECTIVE,
    DISPLAYS,
    PARAGRAPH,
    Source,
    SourceFault,
    Token,
    balanced,
    directive,
    tokenise,
)
from workings.verify.documents.source.notebooks import CELL

MAX_NESTING = 10  # of directives

_NO_BLANK_LINE = r"(?:[^\n]|\n(?![ \t]*\n))"
_PART = re.compile(
    rf"""\x02(?P<fenced>[^\x02\x03]*)\x03
    |<!--(?P<comment>(?s:.*?))(?:-->|(?P<endless>\Z))
    |<(?P<element>pre|code|script|style)\b(?:(?!<(?P=element))(?s:.))*?</(?P=element)>
    |\x01(?P<heading>\d.*)
    |\{{\{{<[ ]*include[ ]+(?P<include>[^>\n]+?)[ ]*>\}}\}}
    |(?:\{{math\}}|:math:)`(?P<role>[^`]+)`
    |(?:(?:\{{(?:eq|ref|numref)\}}|:(?:eq|num)?ref:)`|\\@ref\(|@(?=eq-)|\\(?:eq)?ref\{{|\]\(\#)
        (?P<reference>[\w:.-]*\w)[`)}}]?
    |(?<!`)(?P<ticks>`++){_NO_BLANK_LINE}{{1,1000}}?(?<!`)(?P=ticks)(?!`)|`++
    |\$\$(?P<display>(?:[^$\n]|\$(?!\$)|\n(?![ \t]*\n)|(?<=\$\$)\s+|\s+(?=\$\$)|\n\s*(?=[\\&=]))*+)\$\$
    |(?P<unclosed>\$\$)
    |\\\\\[(?P<escaped>(?:(?!\\\\\[){_NO_BLANK_LINE})*?)\\\\\]
    |\\\[(?P<bracketed>(?:(?!(?<!\\)\\\[){_NO_BLANK_LINE})*?)\\\]
    |(?P<environment>\\begin\{{(?P<name>(?:{DISPLAYS}|aligned|split)\*?)\}}
        (?:(?!\\begin\{{(?P=name)\}})(?s:.))*?\\end\{{(?P=name)\}})
    |(?P<unended>\\begin\{{(?:{DISPLAYS})\*?\}})
    |(?P<definition>^\\(?:(?:re)?newcommand|def|DeclareMathOperator)\b.*)
    |\$\d(?=[^$\n]*[ ]\$\S)
    |\$`?(?P<inline>(?:\\.|(?![$`\\]){_NO_BLANK_LINE})++)`?\$(?!\d)
    |\\\((?P<parenthesised>(?:(?!\\\().)*?)\\\)
    |\]\([^()\s]*\)|\\.
    |(?P<word>[a-zA-Z]+|[\d.,:;?!()-])
    |(?P<blank>\n[ \t]*(?=\n))""",
    re.VERBOSE | re.MULTILINE,
)
_DISPLAYED = ("fenced", "display", "escaped", "bracketed", "environment")
# After a display: Quarto's {#eq-name}, MyST's (name), or the :eqlabel: of d2l-book.
_LABEL = re.compile(
    r"[ \t]*(?:\{#([\w:.-]+)[^}\n]*\}|\(([\w:.-]+)\)[ \t]*$|\n:eqlabel:`([^`]+)`)", re.MULTILINE
)
_BOOKDOWN_LABEL = re.compile(r"\(\\#([\w:./-]+)\)")
_DIRECTIVE = re.compile(DIRECTIVE)
_ESCAPED = re.compile(r"(?<!\\)\\([_*'])")  # what Markdown would take for emphasis or a quotation mark
_QUOTED = re.compile(r"\n(?:[ \t]*>)+")
_OPTION = re.compile(r"\s*:([\w-]+):\s*(.*)")
_PROSE = re.compile(
    r"\{(prf:.*|=latex|=tex|admonition|attention|caution|danger|error|hint|important|note|seealso|tip|warning"
    r"|exercise.*|solution.*|dropdown|margin|sidebar|topic|card|tab-.*|grid.*|toggle|div|container|figure"
    r"|epigraph|theorem|lemma|corollary|proposition|definition|example|proof|remark)[ ,}]"
)
_DEFINER = re.compile(r"\\(?:(?:re)?newcommand|def|DeclareMathOperator)\b")
_HEADINGS = {"1": "\\chapter", "2": "\\section"}


@cache
def _parser() -> MarkdownIt:
    # Without HTML blocks, a fence inside <details> is still seen as one.
    parser = MarkdownIt("commonmark", {"html": False}).disable("inline")
    for plugin in (front_matter_plugin, colon_fence_plugin, deflist_plugin, amsmath_plugin):
        parser.use(plugin)
    return parser.use(dollarmath_plugin, allow_blank_lines=False)


def markdown_tokens(source: Source, problems: list[SourceFault]) -> list[Token]:
    """The words, headings, formulas and directives of a Markdown file. Code is left out."""
    scanner, line = _Scanner(source, problems), 1
    for cell in source.text.split(CELL):
        scanner.scan("\n".join(scanner.without_code(cell.split("\n"), line)), line)
        line += cell.count("\n")
    return scanner.tokens


class _Scanner:
    def __init__(self, source: Source, problems: list[SourceFault]) -> None:
        self.source, self.problems = source, problems
        self.tokens: list[Token] = []
        self.line = 1

    def without_code(self, lines: list[str], first: int, depth: int = 0) -> list[str]:
        """As many lines, with code blanked, and with headings and fenced formulas marked."""
        lines = list(lines)
        blocks = _parser().parse("\n".join(lines))
        for block, following in zip(blocks, blocks[1:] + blocks[:1], strict=True):
            start, end = block.map or (0, 0)
            if block.type in ("fence", "colon_fence"):
                inside = block.content.split("\n")[:-1]
                self._check_closed(block, lines[start:end], len(inside), first + start, end >= len(lines) - 1)
                kept = self._fenced(block, inside, first + start + 1, depth)
            elif block.type == "heading_open" and block.markup[0] == "#":
                kept = [f"\x01{block.tag[1]}{following.content}"]
            elif block.type == "code_block" and _is_content(lines, start) and depth < MAX_NESTING:
                kept = self.without_code(block.content.split("\n"), first + start, depth + 1)
            elif block.type in ("front_matter", "code_block"):
                kept = []
            else:
                continue
            count = len(lines[start:end])
            lines[start:end] = (kept + [""] * count)[:count]
        return lines

    def _check_closed(self, fence: Block, lines: list[str], inside: int, line: int, last: bool) -> None:
        swallows = fence.type == "fence" and any("$$" in text or "\\begin" in text for text in lines)
        if last and swallows and len(lines) < inside + 2 and "math" not in fence.info:
            message = "the code fence on this line is never closed, so the rest is not read"
            self.problems.append(SourceFault(message, Token("```", line, self.source), lost=True))

    def _fenced(self, fence: Block, inside: list[str], first: int, depth: int) -> list[str]:
        """What stands for a fence, from its first line on."""
        name, _, argument = fence.info.strip().partition(" ")
        child = re.search(r"child\s*=\s*['\"](.+?)['\"]", argument)
        if name == "{include}" or child:
            return [f"{{{{< include {child[1] if child else argument} >}}}}"]
        if name.strip("{}").lower() == "math":
            return _formula_lines([argument, *inside])
        is_code = not _PROSE.match(fence.info.strip()) if fence.type == "fence" else "code" in name
        if is_code or depth > MAX_NESTING:
            return []
        topic = "\x013" * bool(
            re.search("theorem|lemma|example|exercise|definition|#(thm|lem|ex)", fence.info)
        )
        return [topic, *self.without_code(inside, first, depth + 1)]

    def add(self, *words: str) -> None:
        self.tokens += [Token(word, self.line, self.source) for word in words]

    def scan(self, text: str, line: int) -> None:
        position = 0
        for part in _PART.finditer(text):
            line += text.count("\n", position, part.start())
            self.line, position, kind = line, part.start(), part.lastgroup
            if kind == "word":
                self.add(part[0])
            elif kind in ("inline", "parenthesised", "role", "definition"):
                self._formula(part[kind], "\\(", "\\)")
            elif kind in _DISPLAYED:
                self._display(part, text)
            elif kind:
                self._markup(kind, part)
        self.add(PARAGRAPH)

    def _display(self, part: re.Match[str], text: str) -> None:
        body = _BOOKDOWN_LABEL.sub(r"\\label{\1}", part[part.lastgroup or 0])
        if part.lastgroup == "escaped":  # every backslash is doubled, to get past Markdown
            body = body.replace("\\\\", "\\")
        if text[text.rfind("\n", 0, part.start()) + 1 : part.start()].lstrip().startswith(">"):
            body = _QUOTED.sub("\n", body)
        if label := _LABEL.match(text, part.end()):
            body += f"\\label{{{label[label.lastindex or 0]}}}"
        self._formula(body, "\\[", "\\]")

    def _formula(self, body: str, opener: str, closer: str) -> None:
        # In MathJax a definition outlasts its formula.
        body = _DEFINER.sub(r"\\global\g<0>", _ESCAPED.sub(r"\1", body))
        inside = balanced(tokenise(body, self.source, self.line), self.problems)
        self.add(opener)
        self.tokens += [token for token in inside if token.text != PARAGRAPH]
        self.tokens.append(Token(closer, self.line + body.count("\n"), self.source))

    def _markup(self, kind: str, part: re.Match[str]) -> None:
        at = Token(part[0][:20], self.line, self.source)
        if kind == "blank":
            self.add(PARAGRAPH)
        elif kind == "heading":
            title = re.sub(r"\{[#.-].*|[{}$\\%]", "", part[kind][1:]).strip()
            self.add(_HEADINGS.get(part[kind][0], "\\subsection"), "{")
            self.tokens += tokenise(title, self.source, self.line)
            self.add("}")
        elif kind in ("include", "reference"):
            self.add("\\input" if kind == "include" else "\\ref", "{", part[kind].strip("'\"") or " ", "}")
        elif kind == "comment" and (found := _DIRECTIVE.match(part[kind])):
            self.tokens += balanced(
                directive(part[kind][found.end() :], self.source, self.line), self.problems
            )
        elif kind == "endless":
            message = "the comment on this line is never closed, so the rest is not read"
            self.problems.append(SourceFault(message, at, lost=True))
        elif kind in ("unclosed", "unended"):
            self.problems.append(SourceFault(f"the {part[0]} on this line is never closed", at))


def _is_content(lines: list[str], start: int) -> bool:
    """Whether an indented block is the content of an HTML element, an admonition or a tab, and so no code."""
    before = (
        text for text in reversed(lines[max(0, start - 200) : start]) if text[:1] not in ("", " ", "\t")
    )
    return bool(re.match(r"<[a-z]|===|!!!|\?\?\?|\[\^", next(before, "")))


def _formula_lines(lines: list[str]) -> list[str]:
    """A fenced formula between its marks. Its options give a label, and a blank line starts a new row."""
    kept, label = list[str](), ""
    for text in lines:
        option = _OPTION.fullmatch(text)
        if option and option[1] in ("label", "name"):
            label = f"\\label{{{option[2]}}}"
        kept.append("" if option else text if text.strip() or not any(kept) else "\\\\")
    kept[0] = "\x02" + label + kept[0]
    kept[-1] += "\x03"
    return kept
