import numpy as np
import pytest

from workings.derivations import InputError
from workings.numeric.hashing import GenerateAndTest, HashTable


@pytest.mark.parametrize(("seed", "sigma"), [(0, 0.3), (1, 2.5), (2, 2.5), (3, 15)])
def test_the_table_and_its_twin_give_every_hypothesis_the_same_weight(seed, sigma):
    rng = np.random.default_rng(seed)
    models, image = [rng.random((m, 2)) for m in (6, 9)], 500 * rng.random((60, 2))
    table, twin = HashTable(models, sigma), GenerateAndTest(models, sigma)
    triples = [rng.choice(60, 3, replace=False) for _ in range(20)]
    hashed, tested = (np.array([one.weights(image, triple) for triple in triples]) for one in (table, twin))
    assert np.count_nonzero(tested) > 10
    np.testing.assert_allclose(hashed, tested, rtol=1e-9, atol=1e-15)


def test_a_weight_by_hand():
    """The fourth corner of a square has (α, β) = (1, 1), so σe = 2σ and its disc has the radius 4σ."""
    table = HashTable([np.array([[0, 0], [1, 0], [0, 1], [1, 1.0]])], 1)
    image = np.array([[0, 0], [100, 0], [20, 50], [123, 50], [120, 54.1]])
    (basis,) = np.flatnonzero((table.bases == [0, 1, 2]).all(axis=1))
    assert table.weights(image, [0, 1, 2])[basis] == pytest.approx(np.exp(-9 / 8) / (8 * np.pi))


def test_unstable_bases_are_left_out_and_a_vast_table_is_refused():
    bases = HashTable([np.array([[0, 0], [1, 0], [2, 0.1], [0, 1]])], 1).bases.tolist()
    assert [0, 1, 3] in bases
    assert [0, 1, 2] not in bases
    with pytest.raises(InputError, match="entries"):
        HashTable([np.random.default_rng(0).random((100, 2))], 1)
