import pytest

from taucheck.model import structures
from taucheck.model.runtime import ZZ


@pytest.mark.parametrize("name", ["K-233", "B-163"])
def test_the_sum_of_doublings_is_the_product_that_sage_computes(name):
    C = structures.curve(name)
    for P in (C.G, C.G + C.T, C.T, C.O):
        for k in (0, 1, 6, -5, C.n - 1, C.n, 3**200, 2):
            assert C.multiply(k, P) == ZZ(k) * P
