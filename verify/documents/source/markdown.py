"""Markdown as the tokens of a LaTeX document with the same mathematics."""

import re

from workings.derivations.formulas.latex.tokens import (
    DIRECTIVE,
    DISPLAYS,
    PARAGRAPH,
    Problem,
    Source,
    Token,
    balanced,
    directive,
    tokenise,
)

_NO_BLANK_LINE = r"(?:[^\n]|\n(?![ \t]*\n))"
_PART = re.compile(
    rf"""(?P<front>\A---[ \t]*\n(?=\s*[\w-]+:)(?s:.*?)\n---)
    |^[ \t>]*(?P<fence>```+|~~~+)[ ]*(?P<language>.*)(?P<code>(?s:.*?))(?:^[ \t>]*(?P=fence)|\Z)
    |<!--(?P<comment>(?s:.*?))(?:-->|\Z)
    |(?P<heading>^\#{{1,6}}[ ])
    |(?P<ticks>`{{1,3}})[^`\n]+(?P=ticks)
    |\$\$(?P<display>(?:[^$\n]|\$(?!\$)|\n(?![ \t]*\n)|(?<=\$\$)\s+|\s+(?=\$\$)|\n\s*(?=[\\&=]))*+)\$\$
    |(?P<unclosed>\$\$)
    |\\\[(?P<bracketed>(?:(?!\\\[){_NO_BLANK_LINE})*?)\\\]
    |(?P<environment>\\begin\{{(?P<name>(?:{DISPLAYS}|aligned|split)\*?)\}}
        (?:(?!\\begin\{{(?P=name)\}})(?s:.))*?\\end\{{(?P=name)\}})
    |\$\d(?=[^$\n]*[ ]\$\S)
    |\$`?(?P<inline>(?:\\.|(?![$`\\]){_NO_BLANK_LINE})++)`?\$(?!\d)
    |\\\((?P<parenthesised>(?:(?!\\\().)*?)\\\)
    |\]\([^()\s]*\)|\\.
    |(?P<word>[a-zA-Z]+|[.:;])
    |(?P<blank>\n[ \t]*(?=\n))""",
    re.VERBOSE | re.MULTILINE,
)
_DIRECTIVE = re.compile(DIRECTIVE)
_ESCAPED = re.compile(r"(?<!\\)\\([_*'])")  # what Markdown would take for emphasis or a quotation mark
_QUOTED = re.compile(r"\n[ \t]*>")


def markdown_tokens(source: Source, problems: list[Problem]) -> list[Token]:
    """The words, headings, formulas and directives of a Markdown file. Code is left out."""
    tokens: list[Token] = []
    text, line, position = source.text, 1, 0

    def add(*words: str) -> None:
        tokens.extend(Token(word, line, source) for word in words)

    def formula(body: str, opener: str, closer: str) -> None:
        add(opener)
        inside = balanced(tokenise(_ESCAPED.sub(r"\1", body), source, line), problems)
        tokens.extend(token for token in inside if token.text != PARAGRAPH)
        add(closer)

    for part in _PART.finditer(text):
        line += text.count("\n", position, part.start())
        position = part.start()
        kind = part.lastgroup
        if kind == "word":
            add(part[0])
        elif kind in ("inline", "parenthesised"):
            formula(part[kind], "\\(", "\\)")
        elif kind in ("display", "bracketed", "environment"):
            quoted = text[max(0, position - 4) : position].rstrip(" ").endswith(">")
            formula(_QUOTED.sub("\n", part[kind]) if quoted else part[kind], "\\[", "\\]")
        elif kind == "code" and part["language"].strip(" {}").lower() == "math":
            formula(part["code"], "\\[", "\\]")
        elif kind == "comment" and (found := _DIRECTIVE.match(part["comment"])):
            tokens += balanced(directive(part["comment"][found.end() :], source, line), problems)
        elif kind == "unclosed":
            problems.append(Problem("the $$ on this line is never closed", Token("$$", line, source)))
        elif kind in ("heading", "blank"):
            add("\\section" if kind == "heading" else PARAGRAPH)
    return tokens
