"""Identities and inequalities, each beside a false twin that fails only at a border or far out."""

from math import comb

FAR = (3, 17, 250, 10**4, 10**9)


def claimed(statement, truth, *assume):
    return f"claim({statement!r}, {list(assume)!r})", truth


def twins(random, *rows):
    """From a row (true, false, assumptions...), where either statement may bring an assumption after a |."""
    true, false, *assume = random.choice(rows)
    truth = random.random() < 0.5
    statement, *own = (true if truth else false).split(" | ")
    return claimed(statement, truth, *assume, *own)


def normal_form(random):
    """A law of powers or logarithms that holds only on one side of a far point."""
    c = random.choice(FAR)
    u = f"({c} - x)"
    law = random.choice(
        (
            f"sqrt({u}^2) = {u}",
            f"log({u}^2) = 2*log({u})",
            f"({u}^2)^(3/2) = {u}^3",
            f"exp(log({u})) = {u}",
            f"({u}^2 + {u})/{u} = {u} + 1",
            f"sqrt({u})*sqrt({u}) = {u}",
            f"gamma({u} + 1) = {u}*gamma({u}) + 0*log({u})",
            f"atan({u}) + atan(1/{u}) = pi/2",
            f"Max({u}, 0) = Abs({u})",
        )
    )
    return twins(random, (f"{law} | x < {c}", f"{law} | x < {c + 1}"))


def rewritings(random):
    """Formulas that SymPy's evaluation changes."""
    c, a, m = random.choice(FAR), random.randint(2, 4), random.choice((3, 4))
    remainders = [a * (k % m) % 5 for k in range(m)]
    total, terms = f"Sum(Mod({a}*Mod(k, {m}), 5), (k, 1, {m * 10**4}))", sum(remainders) * 10**4
    odd = f"acot(x - {c}) + acot({c} - x) = 0"
    return twins(
        random,
        (f"{odd} | x > {c}", odd),
        (f"{total} = {terms}", f"{total} = {terms - 10**4}"),
        (f"binomial(n - {c}, 3) <= 0 | n <= {c + 2}", f"Max(0, binomial(n - {c}, 3)) = 0", "n in Integers"),
        (f"atan(n - {c})^2 >= 0", f"sign(atan(n - {c})^2) = 1", "n in Integers"),
        (f"Mod(n/2, {c}*n) = n/2", "Mod(n/2, -n) = n/2", "n in Naturals"),
    )


def signs_and_z3(random):
    c, k = random.choice(FAR), random.randint(1, 3)
    square = f"(x - {c})^{2 * k} + (y + {k})^2"
    return twins(
        random,
        (f"{square} >= 0", f"{square} > 0"),
        (f"x^2 - {2 * c}*x + {c * c} >= 0", f"x^2 - {2 * c}*x + {c * c} >= 1/10^20"),
        (f"Abs(x - {c}) + Abs(x + {k}) >= {c + k}", f"Abs(x - {c}) + Abs(x + {k}) > {c + k}"),
        (f"(n - {c})*(n - {c + 1}) >= 0", f"(n - {c})*(n - {c + 2}) >= 0", "n in Integers"),
        (f"exp(x - {c}) >= x - {c - 1}", f"exp(x - {c}) > x - {c - 1}"),
        (f"log(x/{c}) <= x/{c} - 1", f"log(x/{c}) < x/{c} - 1", "x > 0"),
        (f"sin(x/{c}) > 0 | x < 3*{c}", f"sin(x/{c}) > 0 | x < 4*{c}", "x > 0"),
    )


def exact_numbers(random):
    n, c = random.randint(5, 40), random.choice(FAR)
    root = f"sqrt({n * n + 2} + {2 * n}*sqrt(2))"
    return twins(
        random,
        (f"binomial({2 * n}, {n}) = {comb(2 * n, n)}", f"binomial({2 * n}, {n}) = {comb(2 * n, n)} + 1/{c}"),
        (f"(1 + 1/{c})^{c} < e", f"(1 + 1/{c})^{c + 1} < e"),
        (f"tanh({n}) < 1", f"tanh({n}) >= 1"),
        (f"floor(sqrt({c}^2 - 1)) = {c - 1}", f"floor(sqrt({c}^2 - 1)) = {c}"),
        (f"{root} = {n} + sqrt(2)", f"-{root} = {n} + sqrt(2)"),
        (f"atan(1/{n}) + atan({n - 1}/{n + 1}) = pi/4", f"atan(1/{n}) + atan({n - 1}/{n + 1}) = 5*pi/4"),
    )


def exhaustion(random):
    p = random.choice((5, 11, 13, 37))
    fermat = f"Mod(n^{p - 1}, {p}) = 1"
    return twins(random, (f"{fermat} | 1 <= n < {p}", f"{fermat} | 1 <= n <= {p}", "n in Integers"))


def enclosures(random):
    """The greatest value is 1/e or √2, and the bound is just above it or just below."""
    c = random.choice(FAR[:3])
    body, above, below = random.choice(
        ((f"x/{c}*exp(-x/{c})", "0.368", "0.3678"), (f"sin(x/{c}) + cos(x/{c})", "1.4143", "1.4142"))
    )
    return twins(random, (f"{body} < {above}", f"{body} < {below}", f"0 <= x <= {3 * c}"))


def monotony(random):
    c = random.choice(FAR[:4])
    u = f"(x/{c})"
    law, domain, beyond = random.choice(
        (
            (f"atan({u}) <= {u}", "x >= 0", "x >= -1"),
            (f"log(1 + {u}) > {u} - {u}^2/2", "x > 0", "x >= 0"),
            (f"exp({u}) >= 1 + {u} + {u}^2/2", "x >= 0", "x > -1"),
            (f"sin({u}) >= 2*{u}/pi", f"0 <= x <= {c}*pi/2", f"0 <= x <= {c}*1.571"),
            (f"atan({u}) + atan(1/{u}) = pi/2", "x > 0", "x != 0"),
            (f"tan({u}) >= {u}", f"0 <= x < {c}*pi/2", f"0 <= x < {c}*1.6"),
        )
    )
    return twins(random, (f"{law} | {domain}", f"{law} | {beyond}"))


def induction(random):
    c, b = random.choice(FAR[:3]), random.randint(2, 3)
    first = next(n for n in range(1, 99) if b**n > c * n)
    total = f"Sum(1/((k + {c})*(k + {c + 1})), (k, 1, n))"
    product = f"Product((k + {c + 1})/(k + {c}), (k, 1, n))"
    falling = f"Sum(1/(k - {c}) - 1/(k + 1 - {c}), (k, 1, n)) = 1/(1 - {c}) - 1/(n + 1 - {c})"
    rows = (
        (f"{b}^n > {c}*n | n >= {first}", f"{b}^n > {c}*n | n >= {first - 1}"),
        (f"{total} = 1/{c + 1} - 1/(n + {c + 1}) | n >= 0", f"{total} < 1/{c + 2} | n >= 0"),
        (f"{product} = (n + {c + 1})/{c + 1} | n >= 1", f"{product} = (n + {c})/{c} | n >= 0"),
        (f"{falling} | 0 <= n < {c - 1}", f"{falling} | n >= 0"),
    )
    return twins(random, *((*row, "n in Integers") for row in rows))


def remainders(random):
    r, c = random.randint(2, 5), random.choice(FAR)
    shares = " + ".join(f"floor((n + {i})/{r})" for i in range(r))
    steps = " + ".join(f"floor(x + {i}/{r})" for i in range(r))
    split = "Sum(floor((n + i)/r), (i, 0, r - 1))"
    return twins(
        random,
        (f"{shares} = n", f"{shares} = n - floor(n^2/{c}^2)", "n in Integers"),
        (f"{steps} = floor({r}*x)", f"{steps} = ceiling({r}*x) - 1"),
        (f"{split} = n", f"{split} = Min(n, {c})", "n, r in Naturals"),
        (f"Mod(n^2, {r}) = 1", f"Mod(n^2, {r * r + 1}) = 1", "n in Integers", f"Mod(n, {r}) = 1"),
    )


def transformations(random):
    """Substitution, scaling, squaring, logarithms and linearity."""
    c = random.choice(FAR[:4])
    law, *assume = random.choice(
        (
            (f"sqrt({c}*a*b) <= ({c}*a + b)/2", "a, b > 0"),
            (f"sqrt(a + {c}*b) <= sqrt(a) + sqrt({c}*b)", "a, b >= 0"),
            (f"Abs(x*{c} + y) <= sqrt({c * c + 1})*sqrt(x^2 + y^2)",),
            (f"{c}^x*2^y <= {2 * c}^y", "x <= y"),
            (f"Sum({2 * c}/k^2, (k, 1, n)) <= Sum({c}*(1 + 1/k^4), (k, 1, n))", "n in Naturals"),
        )
    )
    return twins(random, (law, law.replace("<=", "<"), *assume))


GENERATORS = [
    normal_form,
    rewritings,
    signs_and_z3,
    exact_numbers,
    exhaustion,
    enclosures,
    monotony,
    induction,
    remainders,
    transformations,
]
