"""A formula against a Python function that computes it, or something else."""


def whole_number_functions(random):
    base, shift = random.choice([2, 3, 10]), random.choice([0, 0, 1])
    formula, function = random.choice(
        [
            (f"floor(log(n)/log({base})) + 1", f"next(k for k in range(10**4) if {base}**k > n)"),
            (f"ceiling(log(n)/log({base}))", f"next(k for k in range(10**4) if {base}**k >= n)"),
            (f"floor(sqrt({base}*n))", f"math.isqrt({base}*n)"),
            (f"floor(n/{base})", f"n // {base}"),
        ]
    )
    return f'agrees("{formula}", lambda n: {function} + {shift}, "n in Naturals")', not shift


GENERATORS = [whole_number_functions]
