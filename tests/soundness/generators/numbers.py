"""Sums, integrals and special functions whose values floats alone get wrong."""

import mpmath

mp = mpmath.mp.clone()
mp.dps = 120


def number(formula, truth):
    return f'number("{formula}")', float(truth)


def at(formula, x, truth):
    return f'compile_formula("{formula}", "x")([{x!r}])[0]', float(truth)


def cancelling_sums(random):
    n, a, x = random.randint(5, 150), random.randint(1, 9), round(random.uniform(1, 70), 3)
    cases = [
        lambda: number(f"Sum((-1)^(k + 1)*binomial({n}, k)/k, (k, 1, {n}))", mp.harmonic(n)),
        lambda: number(f"Sum((-1)^k*binomial({n}, k)/(k + {a}), (k, 0, {n}))", mp.beta(a, n + 1)),
        lambda: number(f"Sum((-1)^k*binomial({n}, k)*k^{a % 5}, (k, 0, {n}))", 0),
        lambda: number(f"Sum(binomial({n}, k)*(-{a}/10)^k, (k, 0, {n}))", (1 - mp.mpf(a) / 10) ** n),
        lambda: number(f"1 - Sum(1/2^k, (k, 1, {n}))", mp.mpf(2) ** -n),
        lambda: number(
            f"E - Sum(1/factorial(k), (k, 0, {n // 3}))",
            mp.e * mp.gammainc(n // 3 + 1, 0, 1, regularized=True),
        ),
        lambda: at("Sum((-x)^k/factorial(k), (k, 0, oo))", x, mp.exp(-x)),
        lambda: at("Sum((-1)^k*x^(2*k)/factorial(2*k), (k, 0, oo))", x, mp.cos(x)),
        lambda: at("Sum((-1)^k*(x/2)^(2*k)/factorial(k)^2, (k, 0, oo))", x, mp.besselj(0, x)),
    ]
    return random.choice(cases)()


def far_sums(random):
    n, a = random.randint(1, 9) * 10 ** random.randint(1, 8), random.randint(2, 9)
    cases = [
        lambda: number(
            f"Sum(exp(-(k - {n})^2/{a}), (k, 0, oo))",
            mp.nsum(lambda j: mp.exp(-j * j / a), [-min(n, 60), 60]),
        ),
        lambda: number(f"Sum(exp(-k/{n}), (k, 0, oo))", -1 / mp.expm1(-mp.one / n)),
        lambda: number(f"Sum(1/(k^2 + {n}^2), (k, -oo, oo))", mp.pi * mp.coth(mp.pi * n) / n),
        lambda: number(f"Sum(1/k, (k, {a}, {n}))", mp.harmonic(n) - mp.harmonic(a - 1)),
        lambda: number(f"Sum(1/k^{a}, (k, {n}, oo))", mp.zeta(a, n)),
        lambda: number(f"Sum((-1)^k/(k + {n}), (k, 0, oo))", (mp.psi(0, (n + 1) / 2) - mp.psi(0, n / 2)) / 2),
        lambda: number(f"Sum(1/k^2 + exp(-(k - {n})^2*{a}00), (k, 1, oo))", mp.zeta(2) + 1),
    ]
    return random.choice(cases)()


def narrow_peaks(random):
    n, a, e = 2 * random.randint(5, 3000), random.randint(1, 40), random.randint(3, 40)
    root_pi, big = mp.sqrt(mp.pi), mp.mpf(10) ** e
    cases = [
        lambda: number(f"Integral(sin(t)^{n}, (t, 0, {a}*pi))", a * mp.beta(0.5, (n + 1) / 2)),
        lambda: number(
            f"Integral(exp({n}*(cos(t) - 1)), (t, 1, 1 + {2 * a}*pi))",
            2 * a * mp.pi * mp.besseli(0, n) * mp.exp(-n),
        ),
        lambda: number(f"Integral(exp(-10^{e}*(t - {a})^2), (t, -oo, oo))", root_pi / mp.sqrt(big)),
        lambda: number(f"Integral(exp(-t) + 10^{e}*exp(-10^{e}*t), (t, 0, oo))", 2),
        lambda: number(f"Integral(exp(-t) + exp(-t/10^{e})/10^{e}, (t, 0, oo))", 2),
        lambda: number(f"Integral(t^{n // 30}*exp(-t)/factorial({n // 30}), (t, 0, oo))", 1),
        lambda: number(f"Integral((3*t^2 + 1)*exp(-{n}^2*(t^3 + t - {a})^2), (t, -oo, oo))", root_pi / n),
        lambda: number(f"Integral(1/(1 + 10^{e}*(t - {a}/7)^2), (t, -oo, oo))", mp.pi / mp.sqrt(big)),
        lambda: number(f"Integral(t^{n}*(1 - t)^{a}, (t, 0, 1))", mp.beta(n + 1, a + 1)),
        lambda: at(
            f"Integral(exp(x*(cos(t) - 1)), (t, 0, {2 * a}*pi))",
            n,
            2 * a * mp.pi * mp.besseli(0, n) * mp.exp(-n),
        ),
    ]
    return random.choice(cases)()


def oscillation(random):
    n, a = random.randint(1, 40 if random.random() < 0.2 else 6), random.randint(1, 9)
    w = mp.mpf(n * a)
    cases = [
        lambda: number(
            f"Integral(cos({n}*t)*exp(-t^2), (t, -oo, oo))", mp.sqrt(mp.pi) * mp.exp(-mp.mpf(n * n) / 4)
        ),
        lambda: number(f"Integral(sin({n * a}*t)*exp(-t), (t, 0, oo))", w / (1 + w * w)),
        lambda: number(f"Integral(t*sin({n * a}*t), (t, 0, 2*pi))", -2 * mp.pi / w),
        lambda: number(f"Integral(sin({n}*t)*sin({a}*t), (t, 0, pi))", mp.pi / 2 * (n == a)),
        lambda: number(f"Integral(exp(cos(t))*cos({n}*t), (t, 0, pi))", mp.pi * mp.besseli(n, 1)),
        lambda: number(f"Integral(sin(t)/t, (t, 0, {n * a}))", mp.si(w)),
        lambda: at(f"Integral(cos({a}*t - x*sin(t)), (t, 0, pi))", n / 4, mp.pi * mp.besselj(a, n / 4)),
    ]
    return random.choice(cases)()


def jumps_and_poles(random):
    n, a, e = random.randint(2, 200), random.randint(1, 9), random.randint(1, 8)
    level = 1 - mp.mpf(10) ** -e
    cases = [
        lambda: number(
            f"Integral(Piecewise((1, sin(t) > 1 - 10^-{e}), (0, True)), (t, 0, {2 * a}*pi))",
            2 * a * mp.acos(level),
        ),
        lambda: at(
            f"Integral(Piecewise((1, cos(t) < -x), (0, True)), (t, 0, {2 * a}*pi))",
            float(level),
            2 * a * mp.acos(float(level)),
        ),
        lambda: number(f"Integral(floor(t), (t, 0, {n}))", n * (n - 1) // 2),
        lambda: number(
            f"Integral(floor(t^2), (t, 0, sqrt({n})))", (n - 1) * mp.sqrt(n) - sum(map(mp.sqrt, range(n)))
        ),
        lambda: number(f"Integral(Mod(t, 1/{a}), (t, 0, {n // 9 + 1}))", mp.mpf(n // 9 + 1) / (2 * a)),
        lambda: number(f"Integral(Abs(sin({a}*t)), (t, 0, {n // 9 + 1}*pi))", 2 * (n // 9 + 1)),
        lambda: number(f"Integral(sign(t^3 + t - {a**3 + a}), (t, 0, {n + 9}))", n + 9 - 2 * a),
        lambda: number(
            f"Integral(Abs(t - {a}/11)^(-{a}/10), (t, 0, 1))",
            sum((mp.mpf(k) / 11) ** (1 - a / 10) for k in (a, 11 - a)) / (1 - a / 10),
        ),
        lambda: number(f"Integral(t^(1/{n} - 1), (t, 10^-{n}, 1))", 0.9 * n),
        lambda: number(f"Integral(1/(t + 10^-{n}), (t, 0, 1))", mp.log(mp.mpf(10) ** n + 1)),
        lambda: number(f"1 - Integral(exp(-t), (t, 0, {n // 3}))", mp.exp(-(n // 3))),
        lambda: number(f"Integral(t*exp(-t^2), (t, -{a + e}, oo))", mp.exp(-((a + e) ** 2)) / 2),
    ]
    return random.choice(cases)()


def edges_of_functions(random):
    small, large, a = 10 ** -random.uniform(1, 15), 10 ** random.uniform(1, 4), random.randint(2, 9)
    near = random.choice([1.0, 1 - small])
    whole = random.randint(1, 9) * 10 ** random.randint(1, 8)
    cases = [
        lambda: at(f"polylog({a}, x)", 1.0, mp.zeta(a)),
        lambda: at("elliptic_e(x)", near, mp.ellipe(near)),
        lambda: at("zeta(x) - 1/(x - 1)", 1 + small, mp.zeta(1 + small) - 1 / (mp.mpf(1 + small) - 1)),
        lambda: at("gamma(x)", small - a, mp.gamma(small - a)),
        lambda: at("loggamma(x)", 2 + small, mp.loggamma(2 + small)),
        lambda: at("LambertW(x)", x := float(small - 1 / mp.e), mp.lambertw(x).real),
        lambda: at("erfinv(x)", 1 - small, mp.erfinv(1 - small)),
        lambda: at("acos(x) + asin(x)", near, mp.pi / 2),
        lambda: at(f"besselk({a}, x)*exp(x)", large, mp.besselk(a, large) * mp.exp(large)),
        lambda: at(f"besselj({a}, x)", large, mp.besselj(a, large)),
        lambda: at(f"expint({a}, x)*exp(x)", large, mp.expint(a, large) * mp.exp(large)),
        lambda: at(f"uppergamma(1/{a}, x)", small, mp.gammainc(mp.one / a, small)),
        lambda: at(
            f"binomial(x, {a}0 + 1/2)", whole / 1e3 + 100, mp.binomial(whole / 1e3 + 100, 10 * a + 0.5)
        ),
        lambda: at(f"beta(x, {a}/7)", whole, mp.beta(whole, mp.mpf(a) / 7)),
        lambda: at(f"rf(x, {a}/7)", whole, mp.rf(whole, mp.mpf(a) / 7)),
    ]
    return random.choice(cases)()


GENERATORS = [cancelling_sums, far_sums, narrow_peaks, oscillation, jumps_and_poles, edges_of_functions]
