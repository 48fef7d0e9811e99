"""The vocabulary of LaTeX mathematics, and the one spelling that the grammar sees of each sign."""

import unicodedata


def _commands(names: str) -> frozenset[str]:
    return frozenset(f"\\{name}" for name in names.split())


def _greek() -> dict[str, str]:
    letters: dict[str, str] = {}
    for code in (*range(0x391, 0x3A2), *range(0x3A3, 0x3AA), *range(0x3B1, 0x3C2), *range(0x3C3, 0x3CA)):
        name = unicodedata.name(chr(code)).split()[-1].replace("LAMDA", "LAMBDA").lower()
        name = name.capitalize() if chr(code).isupper() else name
        letters |= {f"\\{prefix}{name}": chr(code) for prefix in ("", "up", "var")}
        letters[f"\\Up{name.lower()}"] = chr(code).upper()
    letters |= {f"\\upvar{name}": letters[f"\\{name}"] for name in ("epsilon", "phi")}
    return letters | {"\\epsilon": "ϵ", "\\phi": "ϕ", "\\vartheta": "ϑ", "\\varpi": "ϖ", "\\varrho": "ϱ"}


_SPELLINGS = {
    "≤": r"\le \leq \leqslant \leqq ⩽ ≦",
    "≥": r"\ge \geq \geqslant \geqq ⩾ ≧",
    "<": r"\lt",
    ">": r"\gt",
    "≠": r"\ne \neq",
    "≈": r"\approx \simeq \cong \approxeq \doteq \thickapprox ≃ ≅",
    "≔": r"\coloneqq \coloneq \triangleq \eqqcolon \eqcolon \Coloneqq \defeq \eqdef \equiv ≡ ≜ ≕",
    "∼": r"\sim \thicksim",
    "∝": r"\propto",
    "∈": r"\in",
    "→": r"\to \rightarrow \longrightarrow \mapsto \uparrow \downarrow \searrow \nearrow ↦",
    "≺": r"\ll \gg \lesssim \gtrsim \notin \subset \subseteq \supset \supseteq"
    r" \perp \leftarrow \gets \asymp \ni ∉ ⊂ ⊆",
    "≻": r"\succ",
    "⪰": r"\succeq \succcurlyeq",
    "≼": r"\preceq \preccurlyeq ⪯",
    "⊰": r"\prec",
    "\\otimes": "⊗",
    "\\odot": "⊙",
    "⇒": r"\Rightarrow \Longrightarrow \implies \therefore \leadsto ⟹",
    "⇔": r"\Leftrightarrow \Longleftrightarrow \iff \leftrightarrow ⟺",
    "·": r"\cdot \times \cdotp \centerdot × ⋅ ∙",
    "*": r"\ast \star ∗",
    "/": r"\div \slash",
    "-": "− –",
    "±": r"\pm",
    "∓": r"\mp",
    "…": r"\ldots \cdots \dots \dotsb \dotsc \dotsm \dotsi \dotso \hdots \mathellipsis ⋯",
    "∞": r"\infty",
    "∂": r"\partial",
    "ℓ": r"\ell",
    "ℏ": r"\hbar \hslash ħ",
    "Δ": r"\increment ∆",
    "μ": "µ",
    "ϰ": r"\varkappa",
    "ı": r"\imath",
    "ȷ": r"\jmath",
    "\\nabla": "∇",
    "\\prod": "∏",
    "\\top": "⊤",
    "\\dagger": r"\dag †",
    "\\overline": r"\widebar",
    "\\check": r"\widecheck \Check",
    "\\vec": r"\vv \Vec",
    **{f"\\{name.lower()}": f"\\{name}" for name in ("Bar", "Hat", "Tilde", "Dot", "Ddot", "Breve")},
    "\\cap": "∩",
    "\\cup": "∪",
    "\\oplus": "⊕",
    "\\circ": "∘",
    "\\vdots": "⋮",
    "\\ddots": "⋱",
    "\\oint": "∮",
    "°": r"\degree \textdegree",
    "'": r"\prime ′ ’",
    "|": r"\vert \mid",
    "‖": r"\| \Vert \lVert \rVert \parallel",
    "[": r"\lbrack",
    "]": r"\rbrack",
    "\\{": r"\lbrace",
    "\\}": r"\rbrace",
    "⟨": r"\langle",
    "⟩": r"\rangle",
    ":": r"\colon \vcentcolon \ordinarycolon",
    "″": '"',  # these two characters mark text and names in a cleaned formula
    "\\at": "@",
    "\\\\": r"\cr \newline \tabularnewline",
    "\\quad": r"\qquad \hfill",
    "\\frac": r"\dfrac \tfrac \cfrac",
    "\\binom": r"\dbinom \tbinom",
    "\\sum": "∑",
    "\\int": r"∫ \intop \smallint",
    '"for all': r"\forall",
    '"and': r"\wedge \land",
    '"or': r"\vee \lor",
}
SPELLING = _greek() | {old: new for new, olds in _SPELLINGS.items() for old in olds.split()}

STEP_RELATIONS = frozenset("=≈<>≤≥≔∝")
RELATIONS = STEP_RELATIONS | frozenset("≠∼∈→≺≻⪰≼⊰")
INEQUALITIES = frozenset("<>≤≥")
SIGNS = frozenset("+-±∓")
OPERATORS = SIGNS | frozenset("·/*")
KET, BRA = "❘", "⧼"  # the bar of |a⟩, and the angle of ⟨a|
CLOSER = {
    KET: "⧽",
    BRA: "❙",
    "\\llbracket": "\\rrbracket",
    "(": ")",
    "[": "]",
    "{": "}",
    "\\{": "\\}",
    "⟨": "⟩",
    "\\lvert": "\\rvert",
    "\\lfloor": "\\rfloor",
    "\\lceil": "\\rceil",
}
CLOSERS = frozenset(CLOSER.values())
BRACKETS = ("(", "[", "\\{")

THIN_SPACES = _commands(", ; : > thinspace enspace medspace thickspace") | {
    "\\ ",
    "~",
    "\\",
    "\xa0",
    "\u2009",
    "\u202f",
}
SIZES = frozenset(f"\\{size}{end}" for size in ("big", "Big", "bigg", "Bigg") for end in ("", "l", "r", "m"))
IGNORED = (
    SIZES
    | {" "}
    | _commands(
        "hookrightarrow "
        "! displaystyle textstyle scriptstyle limits nolimits nonumber notag middle hidewidth strut mathstrut"
        " allowbreak qedhere qed relax protect par small footnotesize scriptsize normalsize it"
        " hline scriptscriptstyle displaylimits tiny large Large LARGE huge unboldmath normalfont xspace"
        " delimsize negmedspace negthickspace nobreak noindent smallskip medskip bigskip hfil null / -"
        " begingroup endgroup IEEEyessubnumber allowdisplaybreaks toprule midrule bottomrule hdashline"
        " centering boldmath $ pounds euro negthinspace IEEEnonumber IEEEyesnumber square blacksquare Box"
    )
)
DROPPED_WITH_ARGUMENT = _commands(
    "label tag phantom hphantom vphantom vspace color textcolor noalign index footnote ref cite"
    " includegraphics citep citet pagecolor marginpar cline footnotetext tikzmark todo"
)
TRANSPARENT = _commands(
    "boxed mathop mathrel mathbin mathord smash lefteqn shoveleft shoveright mathclap mathllap mathrlap"
    " cancel bcancel xcancel Aboxed eqalign mathnormal symnormal symit mathpunct mathopen mathclose"
    " mathinner ensuremath unboxed vcenter lowercase textsmaller medmath mathsmaller mathlarger bbox"
)
TEXT = _commands(
    "text textrm textit textbf textsf texttt textnormal textup textsc textsl textmd mbox hbox emph"
)
REGISTERS = _commands(
    "penalty postdisplaypenalty predisplaypenalty interdisplaylinepenalty arraycolsep jot thinmuskip"
    " medmuskip thickmuskip abovedisplayskip belowdisplayskip delimitershortfall nulldelimiterspace"
)
INTERTEXT = _commands("intertext shortintertext")
UPRIGHT = _commands(
    "mathrm operatorname mathsf mathit mathtt mathup symup symrm symsf symsfup symtt operatornamewithlimits"
)
FONT_SWITCHES = {"\\rm": "\\mathrm", "\\bf": "\\mathbf", "\\cal": "\\mathcal", "\\sf": "\\mathrm"}
BOLD = "bold "
FONTS = {
    **dict.fromkeys(
        _commands("mathbf boldsymbol bm pmb bold mathbold mathbfit mathbfup symbf symbfit symbfup"),
        BOLD,
    ),
    **dict.fromkeys(_commands("mathcal mathscr mathfrak symcal symscr symfrak EuScript mathpzc"), "script "),
    **dict.fromkeys(_commands("mathbfcal symbfcal symbfscr"), BOLD + "script "),
    **dict.fromkeys(_commands("mathbb mathds mathbbm symbb Bbb mathbbold"), "double "),
}
HAT, BAR, DOT, ARROW = "\u0302", "\u0304", "\u0307", "\u20d7"
ACCENTS = {
    **dict.fromkeys(_commands("bar overline"), BAR),
    **dict.fromkeys(_commands("hat widehat"), HAT),
    **dict.fromkeys(_commands("tilde widetilde"), "\u0303"),
    **dict.fromkeys(_commands("vec overrightarrow underline"), ARROW),
    "\\overleftarrow": "\u20d6",
    "\\dot": DOT,
    "\\ddot": DOT * 2,
    "\\check": "\u030c",
    "\\breve": "\u0306",
    "\\mathring": "\u030a",
    "\\acute": "\u0301",
    "\\grave": "\u0300",
}

TRIGONOMETRIC = ("sin", "cos", "tan", "cot", "sec", "csc", "sinh", "cosh", "tanh", "coth", "sech", "csch")
_ARCS = {name: f"a{name}" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")}
INVERSES = _ARCS | {"erf": "erfinv"}
FUNCTIONS = {
    **{name: name for name in (*TRIGONOMETRIC, "exp", "log", "erf", "erfc", "min", "max", "sign")},
    **{f"{prefix}{name}": inverse for name, inverse in _ARCS.items() for prefix in ("arc", "ar", "a")},
    "ln": "ln",
    "lg": "log",
    "sgn": "sign",
    "tr": "trace",
    "Tr": "trace",
    "det": "det",
    "trace": "trace",
    "logdet": "logdet",
    "vec": "vec",
    "diag": "diag",
    "Diag": "diag",
    "Re": "re",
    "Im": "im",
    "arg": "arg",
    "sinc": "sinc",
    "erfi": "erfi",
    "sigmoid": "logistic",
    "ReLU": "rectifier",
    "relu": "rectifier",
    "softmax": "softmax",
    "argmin": "argmin",
    "argmax": "argmax",
    "expm": "exp",
}
# A document's operators that are not computed. Each is an unknown function of what it acts on.
UNKNOWN_OPERATORS = frozenset(
    "sup inf limsup liminf dim ker gcd lcm deg hom rank span supp vol diam card adj div curl grad".split()
)
LARGE_OPERATORS = _commands(
    "sum prod int lim oint oiint idotsint coprod bigoplus bigotimes bigodot bigcup bigcap bigsqcup biguplus"
    " bigwedge bigvee"
)
INFIXES = _commands(
    "circ oplus ominus oslash cup cap setminus backslash sqcup sqcap uplus bullet diamond boxplus boxminus"
    " boxtimes boxdot circledast ltimes rtimes wedge vee"
)
# The commands that are left in a cleaned formula, and that begin no unknown factor.
GRAMMAR = frozenset({*CLOSER, *CLOSERS, *ACCENTS, *INFIXES}) | _commands(
    "frac binom sqrt matrix cases nabla otimes odot quad top intercal dagger vdots ddots"
)
ORDERS = ("O", "script O", "o")
RANKED = "_()"  # ends the letter of an order statistic
MEANS = ("E", "double E", "bold E")
VARIANCES = ("Var", "var", "double V")
COVARIANCES = ("Cov", "cov")

# A letter that names a special function in some fields: (letter, separators) -> (function, as a rule).
SPECIAL = {
    ("Γ", ""): ("gamma", True),
    ("B", ","): ("beta", True),
    ("B", ";,"): ("incomplete beta", True),
    ("γ", ","): ("lower gamma", False),
    ("Γ", ","): ("upper gamma", False),
    ("ψ", ""): ("digamma", False),
    ("Φ", ""): ("normal distribution", False),
    ("ϕ", ""): ("normal density", False),
    ("φ", ""): ("normal density", False),
    ("σ", ""): ("logistic", False),
    ("ζ", ""): ("zeta", False),
    ("Q", ""): ("normal tail", False),
    ("atan2", ","): ("atan2", True),
    ("arctan2", ","): ("atan2", True),
}

CONDITION_WORDS = frozenset(
    {"for", "if", "when", "whenever", "where", "with", "since", "because", "as", "given", "provided", "by"}
    | {"using", "at", "s", "subject", "such", "otherwise", "else", "assuming", "from", "on", "in"}
)
CONSEQUENCE_WORDS = frozenset({"so", "thus", "hence", "therefore", "then"})
CONNECTIVES = CONDITION_WORDS | CONSEQUENCE_WORDS | {"and", "or", "but", "i", "is", "to"}


def is_letter(text: str) -> bool:
    """Whether a cleaned token starts a name: a letter, or an upright or styled word (marked by @)."""
    return (len(text) == 1 and text.isalpha()) or (len(text) > 1 and text[0] == "@")
