"""The gate shares a variant's inputs out among the backends. Here each backend gets all the edge cases."""

from functools import cache

import pytest

from taucheck.diff.launch import available, prepare
from taucheck.evidence.stage import Selection
from taucheck.model import encoding, oracle, structures
from taucheck.spec.backends import NATIVE_BACKENDS
from taucheck.spec.catalogue import find_operation
from taucheck.spec.protocol import Request
from taucheck.spec.registry import BUILT_IN


def edges(curve):
    C = structures.curve(curve)
    G, outside = (encoding.encode(C, P) for P in (C.G, C.G + C.T))
    scalars = (0, 1, C.n - 1, C.n, C.n + 1)
    return {
        "point.mul": [(k, P) for k in scalars for P in (G, outside)],
        "point.mulgen": [(k,) for k in scalars],
        "point.mul2": [*((k, l, G) for k in scalars for l in scalars), (1, 1, outside)],
    }


@pytest.mark.slow
@pytest.mark.parametrize("curve", BUILT_IN.curves(), ids=lambda curve: curve.name)
def test_every_form_on_every_backend(curve):
    case = cache(lambda op, args: oracle.Case(op, curve, args))
    rare = cache(lambda op, choice: list(oracle.rare_cases(op, curve, choice)))
    for backend in filter(available, NATIVE_BACKENDS):
        requests = [
            Request(op, curve, args, choice)
            for name, inputs in edges(curve).items()
            for op in [find_operation(name)]
            for choice in (None, *op.choices(curve, backend))
            for args in (*inputs, *rare(op, choice))
        ]
        assert any(request.choice for request in requests)
        with prepare(backend, Selection.named([curve.name])).open() as target:
            for request, reply in zip(requests, target.stream(requests), strict=True):
                assert case(request.op, request.args).judge(reply, request.choice) is None, (
                    f"{backend}: {request}"
                )
