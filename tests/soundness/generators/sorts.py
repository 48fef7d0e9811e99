"""Claims with sorts, each beside a false twin that holds for squares, for numbers, or almost everywhere.

The kernel is asked alone, since the search for a witness would hide a rule that proves too much.
"""


def twins(random, assumed, *rows):
    """From a row (true, false), where either statement may bring assumptions after a |."""
    truth = random.random() < 0.5
    statement, *own = random.choice(rows)[not truth].split(" | ")
    return f"by_kernel({statement!r}, {[*assumed, *own]!r})", truth


def word(random, letters="ABC"):
    """A product of distinct square matrices, which no rotation or reversal leaves alike."""
    return random.sample(letters, len(letters))


SQUARES = ["A, B, C in Matrices(n, n)", "x, y in Vectors(n)"]
OBLONG = ["U in Matrices(n, k)", "V in Matrices(k, n)", "A in Matrices(n, n)", "D in Matrices(k, k)"]


def words_and_traces(random):
    a, b, c = word(random)
    k = random.randint(2, 5)
    return twins(
        random,
        SQUARES,
        (f"({a}*{b}^-1*{c})^T = {c}^T*({b}^T)^-1*{a}^T", f"({a}*{b}^-1*{c})^T = {c}^T*{b}^-1*{a}^T"),
        (f"trace({a}*{b}*{c}) = trace({b}*{c}*{a})", f"trace({a}*{b}*{c}) = trace({b}*{a}*{c})"),
        (f"x^T*{a}*y*x = x*y^T*{a}^T*x", f"x^T*{a}*y*x = x*y^T*{a}*x"),
        (f"trace({k}*I + {a}) = {k}*n + trace({a})", f"trace({k}*I + {a}) = {k} + trace({a})"),
        (f"(x^T*{a}*y)^2 <= x^T*x*y^T*{a}^T*{a}*y", f"(x^T*{a}*y)^2 < x^T*x*y^T*{a}^T*{a}*y"),
    )


def inverses(random):
    k, t = random.randint(2, 5), random.choice(("t", "(t - s)", "(t + 7)"))
    return twins(
        random,
        OBLONG,
        (f"({k}*I + U*V)^-1*U = U*({k}*I + V*U)^-1", f"({k}*I + U*V)^-1*U = U*(I + V*U)^-1"),
        ("V*U*(V*U)^-1 = I", "U*(V*U)^-1*V = I"),
        (
            "(A + U*D*V)^-1*U = A^-1*U*(D^-1 + V*A^-1*U)^-1*D^-1",
            "(A + U*D*V)^-1*U = A^-1*U*D^-1*(D^-1 + V*A^-1*U)^-1",
        ),
        (f"{t}*A^2 = {t}*A | {t}*(A - I) = 0", f"A^2 = A | {t}*(A - I) = 0"),
    )


def properties(random):
    return twins(
        random,
        [*SQUARES, "Q in Matrices(n, k)", "v in Vectors(k)"],
        ("norm(Q*v) = norm(v) | Q^T*Q = I", "norm(Q^T*x) = norm(x) | Q^T*Q = I"),
        ("det(A)^2 = 1 | A^T*A = I", "det(A) = 1 | A^T*A = I"),
        ("(A*B*A)^T = A*B*A | A = A^T | B = B^T", "(A*B)^T = A*B | A = A^T | B = B^T"),
        ("x^T*A*x = 0 | A^T = -A", "x^T*A*y = 0 | A^T = -A"),
        (r"x^T*A*x >= 0 | $A \succ 0$", r"x^T*A*x > 0 | $A \succ 0$"),
        (r"det(A) > 0 | $A \succ 0$", r"det(A) > 0 | $A \succeq 0$"),
    )


def determinants(random):
    k = random.randint(2, 5)
    return twins(
        random,
        OBLONG,
        (f"det(I + {k}*U*V) = det(I + {k}*V*U)", f"det({k}*I + U*V) = det({k}*I + V*U)"),
        ("det(U*V) = det(V^T*U^T)", "det(U*V) = det(V*U)"),
        (f"det(-{k}*A) = (-{k})^n*det(A)", f"det(-{k}*A) = {k}^n*det(A)"),
        (
            "det([[A, U], [V, D]]) = det(D)*det(A - U*D^-1*V)",
            "det([[A, U], [V, D]]) = det(D)*det(A + U*D^-1*V)",
        ),
    )


def kronecker_products(random):
    return twins(
        random,
        OBLONG,
        ("det(kron(A, D)) = det(A)^k*det(D)^n", "det(kron(A, D)) = det(A)^n*det(D)^k"),
        ("trace(kron(A, D)) = trace(kron(D, A))", "kron(A, D) = kron(D, A)"),
        ("kron(U, V)*kron(V, U) = kron(U*V, V*U)", "kron(U, V)*kron(V, U) = kron(V*U, U*V)"),
        ("vec(U)^T*vec(V^T) = trace(U*V)", "vec(U)^T*vec(V) = trace(U*V)"),
        ("vec(A*U*D) = kron(D^T, A)*vec(U)", "vec(A*U*D) = kron(D, A)*vec(U)"),
    )


def differentials(random):
    a, b, c = word(random)
    return twins(
        random,
        SQUARES,
        (f"grad(trace({a}*{b}*{c}), {b}) = {a}^T*{c}^T", f"grad(trace({a}*{b}*{c}), {b}) = {c}^T*{a}^T"),
        (f"grad(x^T*{a}*y, {a}) = x*y^T | {a} = {a}^T", f"grad(x^T*{a}*y, {a}) = y*x^T | {a} = {a}^T"),
        ("grad(x^T*x, x) = 2*x | x^T*x = 1", "grad(x^T*x, x) = 0 | x^T*x = 1"),
        (
            f"grad(trace({a}^T*{a}), {a}) = 2*{a} | {a}^T*{a} = I",
            f"grad(trace({a}^T*{a}), {a}) = 0 | {a}^T*{a} = I",
        ),
        (f"grad(y^T*x*{a}*x, x) = y^T*x*{a} + {a}*x*y^T", f"grad(y^T*x*{a}*x, x) = y^T*x*{a} + y*x^T*{a}^T"),
        (f"hessian(x^T*{a}*x, x) = {a} + {a}^T", f"hessian(x^T*{a}*x, x) = 2*{a}"),
    )


def entries(random):
    k = random.randint(2, 9)
    return twins(
        random,
        ["M in Matrices(2, 2)", "R in Matrices(3, 3)", "a, b in Vectors(3)"],
        (
            "2*det(M) = trace(M)^2 - trace(M^2)",
            "2*det(N) = trace(N)^2 - trace(N^2) | N in Matrices(n, n)",
        ),
        (r"cross(R*a, R*b) = R*cross(a, b) | $R \in SO(3)$", "cross(R*a, R*b) = R*cross(a, b) | R^T*R = I"),
        (r"M[1, 2] = M[2, 1] | $M \succeq 0$", r"det(M) > 0 | $M \succeq 0$"),
        (
            f"exp([[0, {k}*t], [{k}*t, 0]]) = [[cosh({k}*t), sinh({k}*t)], [sinh({k}*t), cosh({k}*t)]]",
            f"exp([[0, {k}*t], [t, 0]]) = [[cosh({k}*t), sinh({k}*t)], [sinh(t), cosh({k}*t)]]",
        ),
    )


def complex_parts(random):
    k = random.randint(2, 5)
    return twins(
        random,
        ["z, w in Complexes", r"$h, g \in \mathbb{C}^n$"],
        (f"abs(z^{k}) = abs(z)^{k}", f"abs(z^{2 * k}) = z^{2 * k}"),
        ("abs(exp(z)) = exp(re(z))", "log(exp(z)) = z"),
        ("sqrt(abs(z)^2) = abs(z)", "sqrt(z*w) = sqrt(z)*sqrt(w)"),
        (r"$h^H g = (g^H h)^*$", r"$h^H g = g^H h$"),
        (r"$\|z h\|^2 = |z|^2 h^H h$", r"$\|z h\|^2 = |z|^2 h^T h$"),
    )


def unknown_functions(random):
    k = random.randint(2, 5)
    return twins(
        random,
        [],
        (f"diff(f({k}*x), x) = {k}*f'({k}*x)", f"diff(f({k}*x), x) = {k}*f'(x)"),
        ("diff(diff(f(x, y), x), y) = diff(diff(f(x, y), y), x)", "diff(f(x, y), x) = diff(f(y, x), x)"),
        ("f(0)*f'(0) = 0 | f(0) = 0", "f'(0) = 0 | f(0) = 0"),
        ("f(x)*f'(x)^2 >= 0 | f(x) > 0", "f'(x) >= 0 | f(x) > 0"),
    )


def sums(random):
    k = random.randint(1, 3)
    return twins(
        random,
        ["n in Naturals"],
        (
            f"Sum(x[i + {k}], (i, 1, n)) = Sum(x[i], (i, {k + 1}, n + {k}))",
            f"Sum(x[i + {k}], (i, 1, n)) = Sum(x[i], (i, {k}, n + {k}))",
        ),
        (
            "Sum(Sum(w[i, j]*x[i], (j, 1, n)), (i, 1, n)) = Sum(Sum(w[j, i]*x[j], (j, 1, n)), (i, 1, n))",
            "Sum(Sum(w[i, j]*x[i], (j, 1, i)), (i, 1, n)) = Sum(Sum(w[j, i]*x[j], (j, 1, i)), (i, 1, n))",
        ),
        (
            r"$\sum_{i=1}^n \delta_{ik} x_i = x_k$ | $k \in \{1, \dots, n\}$",
            r"$\sum_{i=1}^n \delta_{ik} x_i = x_k$ | k in Naturals",
        ),
        (
            r"$\log \prod_{i=1}^n e^{x_i} = \sum_{i=1}^n x_i$",
            r"$\log \prod_{i=1}^n (2 e^{x_i}) = \log 2 + \sum_{i=1}^n x_i$",
        ),
    )


def joint_laws(random):
    x, y, z = word(random, "xyz")
    return twins(
        random,
        [r"$\iiint p(x, y, z) \, dx \, dy \, dz = 1$"],
        (
            rf"$\int p({x} \mid {y}, {z}) p({y} \mid {z}) d{y} = p({x} \mid {z})$",
            rf"$\int p({x} \mid {y}) p({y} \mid {z}) d{y} = p({x} \mid {z})$",
        ),
        (rf"$\int p({x} \mid {y}) d{x} = 1$", rf"$\int p({x} \mid {y}) d{y} = 1$"),
        (rf"$\int_{{-\infty}}^\infty p({x}) d{x} = 1$", rf"$\int_0^\infty p({x}) d{x} = 1$"),
    )


def moments(random):
    a, b, _ = word(random)
    k = random.randint(2, 5)
    normal = [r"$P \succ 0$", r"$x \sim \mathcal{N}(u, P)$", r"$y \sim \mathcal{N}(0, P)$"]
    return twins(
        random,
        ["A, B, C, P in Matrices(n, n)", "u, v in Vectors(n)", *normal],
        (f"Cov({a}*x, {b}*x + y) = {a}*P*{b}^T", f"Cov({a}*x, {b}*x + y) = {b}*P*{a}^T"),
        (f"Var(y^T*{a}*y) = trace({a}*P*({a} + {a}^T)*P)", f"Var(y^T*{a}*y) = 2*trace({a}*P*{a}*P)"),
        (f"E[y*y^T*{a}*y*y^T] = P*({a} + {a}^T)*P + trace({a}*P)*P", f"E[y*y^T*{a}*y*y^T] = 3*P*{a}*P"),
        (
            r"$\mathrm{Var}(f(v^\top u) v^\top y) = f(v^\top u)^2 v^\top P v$",
            r"$\mathrm{Var}(f(v^\top y)) = 0$",
        ),
        ("E[(x - E[x])*x^T] = P", "E[(x - E[x])*x^T] = 0"),
        (f"grad(E[{k}*v^T*x], u) = {k}*v", f"grad(E[{k}*v^T*x], u) = 0"),
        (r"$\mathbb{E}[x \mid x + y = v] = (u + v)/2$", r"$\mathbb{E}[x \mid x + y = v] = v/2$"),
        (
            r"E[exp(-y^T*A*y/2)] = 1/sqrt(det(I + P*A)) | $A \succ 0$",
            "E[exp(-y^T*A*y/2)] = 1/sqrt(det(I + P*A)) | A = A^T",
        ),
        ("E[exp(v^T*x)] = exp(v^T*u + v^T*P*v/2)", "E[exp(v^T*x)] = exp(v^T*u + v^T*P*v)"),
    )


def sums_of_vectors(random):
    k, total = random.randint(2, 5), r"\sum_{i=1}^N"
    return twins(
        random,
        [r"$x_i \in \mathbb{R}^d$", r"$w \in \mathbb{R}^d$", r"$A \in \mathbb{R}^{d \times d}$"],
        (
            rf"${total} A^{{-1}} (x_i + {k} w) = A^{{-1}} ({k} N w + {total} x_i)$",
            rf"${total} A^{{-1}} (x_i + {k} w) = A^{{-1}} ({k} w + {total} x_i)$",
        ),
        (
            rf"$\nabla_w {total} x_i^\top A^{{-1}} w = A^{{-\top}} {total} x_i$",
            rf"$\nabla_w {total} (x_i^\top A^{{-1}} w)^2 = 2 A^{{-\top}} x_i x_i^\top A^{{-1}} w N$",
        ),
    )


def entrywise_functions(random):
    f, slope = random.choice((("exp", "exp"), ("sin", "cos")))
    return twins(
        random,
        SQUARES,
        (
            f"grad({f}(A^-1*x), x) = diag({slope}(A^-1*x))*A^-1",
            f"grad({f}(A^-1*x), x) = A^-1*diag({slope}(A^-1*x))",
        ),
    )


GENERATORS = [
    moments,
    sums_of_vectors,
    entrywise_functions,
    words_and_traces,
    inverses,
    properties,
    determinants,
    kronecker_products,
    differentials,
    entries,
    complex_parts,
    unknown_functions,
    sums,
    joint_laws,
]
