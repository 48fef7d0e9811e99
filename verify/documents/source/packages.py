"""What LaTeX and its common packages define, in terms that the grammar knows."""

from functools import cache
from pathlib import Path

from workings.derivations.formulas.latex.notation import TRIGONOMETRIC
from workings.derivations.formulas.latex.tokens import Source, tokenise
from workings.verify.documents.source.conditionals import EXPANDERS
from workings.verify.documents.source.definitions import DEFINERS
from workings.verify.documents.source.macros import Macro, Stream

_KERNEL = r"""
\def\empty{} \def\@empty{} \def\space{ } \def\protect{} \def\long{} \def\detokenize#1{#1}
\def\@firstofone#1{#1} \def\@firstoftwo#1#2{#1} \def\@secondoftwo#1#2{#2} \def\@gobble#1{}
\def\@namedef#1{\expandafter\def\csname#1\endcsname} \def\@nameuse#1{\csname#1\endcsname}
\def\csdef{\@namedef} \def\csuse{\@nameuse} \def\AtBeginDocument#1{#1} \def\futurelet#1#2#3{#3}
\def\texorpdfstring#1#2{#1} \def\mathchoice#1#2#3#4{#1} \def\TextOrMath#1#2{\ifmmode#2\else#1\fi}
\def\setboolean#1#2{\csname#1#2\endcsname} \def\setbool{\setboolean}
\def\booltrue#1{\setbool{#1}{true}} \def\boolfalse#1{\setbool{#1}{false}}
\def\newtoggle#1{\newbool{toggle@#1}} \def\settoggle#1{\setbool{toggle@#1}}
\def\toggletrue#1{\settoggle{#1}{true}} \def\togglefalse#1{\settoggle{#1}{false}}
\def\stepcounter#1{} \def\refstepcounter#1{} \def\addtocounter#1#2{} \def\setcounter#1#2{}
\def\setlength#1#2{} \def\addtolength#1#2{} \newcommand\rule[3][]{}
\def\settoheight#1#2{} \def\settowidth#1#2{} \def\settodepth#1#2{}
\def\resizebox#1#2#3{\@unboxed{#3}} \def\scalebox#1#2{\@unboxed{#2}}
\NewDocumentCommand\fbox{g}{\IfValueT{#1}{\@unboxed{#1}}} \newcommand\tcboxmath[2][]{#2}
\newcommand\colorbox[3][]{\@unboxed{#3}}
\def\@unboxed#1{\ifmmode\unboxed{#1}\else#1\fi}
\newcommand\hyperref[2][]{\ifblank{#1}{}{\ref{#1}}#2}
"""
_MATHTOOLS = r"""
\def\nicefrac{\frac} \def\sfrac{\frac} \def\cancelto#1#2{#2} \newcommand\MoveEqLeft[1][]{}
\def\splitfrac#1#2{#1#2} \def\splitdfrac{\splitfrac} \def\mathmakebox{\@box} \def\cramped{\@box}
\NewDocumentCommand\@box{o o m}{#3} \def\mathcolor{\textcolor}
\def\prescript#1#2#3{#3_{\mathrm{pre},#1,\mathrm{pre},#2}}
\newcommand\xrightarrow[2][]{\to} \newcommand\xRightarrow[2][]{\Rightarrow}
\newcommand\xlongequal[2][]{\overset{#2}{=}}
\def\genfrac#1#2#3#4#5#6{\ifblank{#1#2#3}{\frac{#5}{#6}}
  {\ifstrequal{#1#2#3}{()0pt}{\binom{#5}{#6}}{\ifblank{#1#2}{\substack{#5\\#6}}{\left#1#5\atop#6\right#2}}}}
\newenvironment{numcases}[1]{\begin{equation}#1\begin{cases}}{\end{cases}\end{equation}}
\newenvironment{math}{\(}{\)}
"""
_SIUNITX = r"""
\newcommand\ang[2][]{\numeral{#2}^\circ} \newcommand\num[2][]{\numeral{#2}}
\newcommand\si[2][]{\unitname{#2}} \let\unit\si \newcommand\SI[3][]{\numeral{#2}\unitname{#3}}
\NewDocumentCommand\qty{o g g}{\IfValueTF{#3}{\SI{#2}{#3}}
  {\IfValueT{#1}{[#1]}\IfValueT{#2}{\left\{#2\right\}}}}
"""
_BEAMER = r"""
\NewDocumentCommand\alert{d<> m}{#2} \let\structure\alert \let\uncover\alert \let\visible\alert
\NewDocumentCommand\onslide{d<>}{} \newcommand\pause[1][]{}
"""
# Of the physics package, what clashes with nothing, and so is also read where no preamble is in sight.
_PHYSICS = r"""
\DeclarePairedDelimiter\abs|| \DeclarePairedDelimiter\norm\|\|
\NewDocumentCommand\dd{o}{\mathrm{d}\IfValueT{#1}{^{#1}}}
\NewDocumentCommand\dv{s}{\leibniz{\mathrm{d}}} \NewDocumentCommand\pdv{s}{\leibniz\partial}
\NewDocumentCommand\fdv{s}{\leibniz\delta} \let\odv\dv \let\derivative\dv \let\partialderivative\pdv
\NewDocumentCommand\expval{s m g}{\langle\IfValueTF{#3}{#3|#2|#3}{#2}\rangle}
\NewDocumentCommand\order{s m}{O(#2)}
\NewDocumentCommand\bra{s m}{\@ifnextchar\ket{\@braket{#2}}{\langle#2|}} \def\@braket#1#2#3{\braket{#1}{#3}}
\NewDocumentCommand\ket{s m}{|#2\rangle} \let\Bra\bra \let\Ket\ket \def\Braket#1{\langle#1\rangle}
\NewDocumentCommand\braket{s m g}{\langle#2\IfValueT{#3}{|#3}\rangle}
"""
_PHYSICS_PROPER = r"""
\NewDocumentCommand\braket{s m g}{\langle#2|\IfValueTF{#3}{#3}{#2}\rangle} \let\ip\braket \let\ev\expval
\NewDocumentCommand\ketbra{s m g}{|#2\rangle\langle\IfValueTF{#3}{#3}{#2}|} \let\op\ketbra \let\dyad\ketbra
\NewDocumentCommand\mel{s m m m}{\langle#2|#3|#4\rangle} \let\matrixel\mel
\NewDocumentCommand\comm{s m m}{[#2,#3]} \let\commutator\comm
\NewDocumentCommand\acomm{s m m}{\{#2,#3\}} \let\anticommutator\acomm \let\pb\acomm
\DeclarePairedDelimiter\pqty() \DeclarePairedDelimiter\bqty[] \DeclarePairedDelimiter\vqty||
\DeclarePairedDelimiter\Bqty\{\} \let\quantity\qty \NewDocumentCommand\eval{s m}{\left.#2\right|}
\NewDocumentCommand\vb{s m}{\mathbf{#2}} \NewDocumentCommand\va{s m}{\vec{#2}}
\NewDocumentCommand\vu{s m}{\hat{\mathbf{#2}}} \def\vdot{\cdot} \def\cross{\times} \def\cp{\times}
\def\grad{\nabla} \def\gradient{\nabla} \def\div{\nabla\cdot} \def\divergence{\nabla\cdot}
\def\curl{\nabla\times} \def\laplacian{\nabla^2} \def\flatfrac#1#2{{#1}/{#2}}
\def\trace{\tr} \def\rank{\operatorname{rank}} \def\var{\delta}
\NewDocumentCommand\qq{s m}{\quad\text{#2}\quad} \def\qc{,\quad} \def\qand{\qq{and}} \def\qor{\qq{or}}
\def\qif{\qq{if}} \def\qfor{\qq{for}} \def\qotherwise{\qq{otherwise}}
\def\@matrix#1#2{\begin{#1matrix}#2\end{#1matrix}} \def\pmqty{\@matrix p} \def\bmqty{\@matrix b}
\def\vmqty{\@matrix v} \def\mdet{\@matrix v}
\NewDocumentCommand\mqty{d() o d|| g}{\IfValueT{#1}{\pmqty{#1}}\IfValueT{#2}{\bmqty{#2}}
  \IfValueT{#3}{\vmqty{#3}}\IfValueT{#4}{\@matrix{}{#4}}} \let\smqty\mqty
""" + "".join(
    rf"\let\plain@{name}\{name} \NewDocumentCommand\{name}{{o d()}}"
    rf"{{\plain@{name}\IfValueTF{{#2}}{{\IfValueT{{#1}}{{^{{#1}}}}(#2)}}{{\IfValueT{{#1}}{{[#1]}}}}}}"
    for name in (*TRIGONOMETRIC, "log", "ln")
)
_COMMATH = r"""
\newcommand\del[2][]{\left(#2\right)} \newcommand\sbr[2][]{\left[#2\right]}
\newcommand\cbr[2][]{\left\{#2\right\}} \def\dif{\mathrm{d}} \def\od{\dv} \def\pd{\pdv}
\def\dod{\dv} \def\tod{\dv} \def\dpd{\pdv} \def\tpd{\pdv}
"""
_ESDIFF = r"\def\diff{\leibniz{\mathrm{d}}} \def\diffp{\leibniz\partial} \def\dl{\mathrm{d}}"
_ON_REQUEST = {"physics": _PHYSICS_PROPER, "commath": _COMMATH, "esdiff": _ESDIFF, "diffcoeff": _ESDIFF}
_ALWAYS = _KERNEL + _MATHTOOLS + _SIUNITX + _BEAMER + _PHYSICS


def macros_of(package: str = "") -> dict[str, Macro]:
    """The macros that a package adds, or with no name those that every document has."""
    return _defined(_ON_REQUEST.get(package, "") if package else _ALWAYS)


@cache
def _defined(latex: str) -> dict[str, Macro]:
    stream = Stream([], DEFINERS, EXPANDERS)
    if latex is not _ALWAYS:
        stream.fallbacks = macros_of()
    stream.insert(tokenise(latex, Source(Path(), "")))
    while stream.next():
        pass
    return stream.macros
