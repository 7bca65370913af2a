"""A user's parameters: the forms that are read, and the condition that is named for each bad one."""

from dataclasses import replace

import pytest
from asn1crypto import core, keys, pem

from taucheck.spec import parameter_files, validation
from taucheck.spec.errors import BadInput
from taucheck.spec.parameters import Curve
from taucheck.spec.protocol import Request
from taucheck.spec.registry import BUILT_IN

B163 = BUILT_IN.curve("B-163")
MINE = replace(B163, name="mine", nist=None, oid=None, aliases=())
TEXT = parameter_files.dumps([MINE])


@pytest.fixture
def read(tmp_path):
    def run(content, name="given.toml"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return parameter_files.load([tmp_path / name])

    return run


def changed(**values):
    return parameter_files.dumps([replace(MINE, **values)])


def with_exponents(text):
    return TEXT.replace("[163, 7, 6, 3, 0]", text)


def negated(curve, name):
    """The same curve with −G, which no built-in one has, so that it is validated."""
    return Curve(name, curve.field, curve.a, curve.b, curve.gx, curve.gx ^ curve.gy, curve.n, curve.h)


def test_every_built_in_curve_of_prime_order_is_valid():
    curves = [d for d in BUILT_IN.domains if isinstance(d, Curve)]
    assert {c.name for c in curves if validation.fault(c)} == {"Oakley-EC2N-3", "Oakley-EC2N-4"}
    assert not [c.name for c in BUILT_IN.curves() if list(validation.weaknesses(c))]


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("1.3.132.0.16", "sect283k1"),
        ("ansit233r1", "sect233r1"),
        ("WAP-WSG-IDM-ECID-WTLS5", "c2pnb163v1"),
        ("wtls3", "sect163k1"),
        ("DSTU 257", "dstu257"),
        ("oakley-ec2n-4", "Oakley-EC2N-4"),
        ("GF: 128, 7, 2, 1, 0", "gf128"),
        ("gf:163,8,2,1,0", "gf:163,8,2,1,0"),
        ("gf:089,38,0", "gf:89,38,0"),
    ],
)
def test_names(typed, name):
    assert BUILT_IN.find(typed).name == name


def test_hexadecimal_as_openssl_prints_it():
    assert Request.parse("field.add gf163 01:0a:FF 2").args == (0x10AFF, 2)


def test_a_file_as_people_write_it(read):
    spelled = TEXT.replace('a = "1"', "a = 1").replace('n = "4', 'n = "0x04:').replace('h = "2"\n', "")
    registry = read(b"\xef\xbb\xbf" + spelled.replace("\n", "\r\n").encode())
    assert registry.curve("MINE") == MINE
    assert registry.curves() == (*BUILT_IN.curves(), MINE)


def test_a_built_in_name_may_be_given_its_own_values(read):
    assert read(changed(name="B-163")).curve("b163") is B163


def test_a_built_in_oid_keeps_its_meaning(read):
    registry = read(parameter_files.dumps([replace(negated(B163, "mine"), oid=B163.oid)]))
    assert registry.curve(B163.oid) is B163


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (with_exponents("[163, 7, 6, 2, 0]"), "reducible"),
        (with_exponents("[2049, 135, 0]"), "above the limit of 2048"),
        (with_exponents("[163, 3, 6, 7, 0]"), "out of order"),
        (with_exponents('"163"'), "list of integers"),
        (TEXT + 'basis = "normal"', "normal basis"),
        (TEXT + 'p = "fffffffb"', "prime field"),
        (TEXT + "cofactor = 2", "no key 'cofactor'"),
        (TEXT.replace("gy =", "#"), "`gy` is missing"),
        (TEXT.replace('a = "1"', 'a = "one"'), "`a` must be"),
        (TEXT.replace("version = 1", "version = 2"), "version = 1"),
        (TEXT + changed(gy=B163.gx ^ B163.gy).partition("\n")[2], "two sets of parameters"),
        (changed(name="my curve"), "a name has"),
        (changed(b=0), "b = 0"),
        (changed(a=1 << 163), "a is not an element"),
        (changed(gy=B163.gy ^ 1), "G is not on the curve"),
        (changed(n=B163.n + 1), "n is not prime"),
        (changed(n=BUILT_IN.curve("K-163").n), "n is not the order of G"),
        (changed(h=4), "Hasse"),
        (changed(n=2**4423 - 1), "Hasse"),
        (changed(name="K-163"), "built-in name"),
        (changed(name="gf163"), "built-in name"),
        ("", "version = 1"),
        ("\0\1\2", "neither TOML, PEM nor DER"),
        ("#" * (parameter_files.MAX_BYTES + 1), "longer than"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_bad_file_names_the_condition(read, text, cause):
    with pytest.raises(BadInput, match=cause):
        read(text)


def test_a_wrong_cofactor_inside_hasses_interval_is_caught():
    small = BUILT_IN.curve("toy5k0")
    assert validation.fault(replace(small, h=3)) == "h·n is not the number of points of the curve"


def named(oid):
    return core.ObjectIdentifier(oid).dump()


def test_a_curve_in_pem_or_der_is_named_after_the_file(read):
    assert read(named(B163.oid), "mine.der").curve("mine") == MINE
    assert read(pem.armor("EC PARAMETERS", named(B163.oid)), "my key.pem").curve("my key").n == B163.n


def specified(field_type, parameters):
    field = {"field_type": field_type, "parameters": parameters}
    curve = {"a": b"\1", "b": b"\1"}
    values = {"version": 1, "field_id": field, "curve": curve, "base": b"\4\1\1", "order": 7}
    return keys.SpecifiedECDomain(values).dump()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (named("1.2.840.10045.3.1.7"), "prime field"),
        (named("1.2.3.4"), "no known binary curve"),
        (specified("prime_field", 23), "prime field"),
        (
            specified(
                "characteristic_two_field",
                {"m": 191, "basis": "1.2.840.10045.1.2.3.1", "parameters": core.Null()},
            ),
            "normal basis",
        ),
        (specified("prime_field", 23)[:-3], "malformed"),
        (pem.armor("CERTIFICATE", b"\x30\0"), "no block of EC PARAMETERS"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_ec_parameters_name_the_condition(read, content, cause):
    with pytest.raises(BadInput, match=cause):
        read(content, "given.der")
