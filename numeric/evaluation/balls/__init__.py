"""Values at one point, exact where they can be and otherwise in Arb's balls."""
