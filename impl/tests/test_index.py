"""The index finds every function of the C, however it is laid out."""

import re

import pytest

from taucheck.impl.index import Parameter, index

MACROS = """
#define INLINE static inline __attribute__((always_inline))
#define TWICE(name, n) INLINE int twice_##name(int a) { return once(a) + n; }
"""
LAYOUTS = [
    "void f(uint64_t *c, const fe a[2]) {\n    g(c);\n}\n",
    "void\nf (uint64_t * c,\r\n   fe const a [2])\r\n{ g(c); }",
    "\ufeff  INLINE void /* f() { */ f(uint64_t *c, const fe a[2]) // }\n{ g(c); }",
    'int x; __attribute__((noinline)) const char *(f)(uint64_t *c, const fe a[2]) { return g("}"); }',
    "#if 0\n#else\n  FORMULA ( f , uint64_t *c, const fe a[2] )\n{ g(c); }\n#endif\n",
]


@pytest.fixture
def indexed(tmp_path):
    (tmp_path / "include").mkdir()
    (tmp_path / "include/bec.h").write_text(MACROS)
    (tmp_path / "CMakeLists.txt").touch()

    def write(**files):
        for name, text in files.items():
            (tmp_path / f"{name}.c").write_bytes(text.encode())
        return index(tmp_path)

    return write


@pytest.mark.parametrize("text", LAYOUTS)
def test_no_layout_hides_a_function(indexed, text):
    (function,) = indexed(a=text).files["a.c"].functions
    assert (function.name, function.calls) == ("f", ["g"])
    assert function.parameters == [
        Parameter("c", "uint64_t", False, True, ""),
        Parameter("a", "fe", True, True, "2"),
    ]


def test_static_functions_of_one_name_stay_apart(indexed):
    code = indexed(a="static void f(void) {}", b="\n\nINLINE void f(void) {}", c="void g(void) { f(); }")
    assert [item.place for item in code.named("f")] == ["impl/a.c:1", "impl/b.c:3"]
    assert [item.place for item in code.resolve("f", code.files["b.c"])] == ["impl/b.c:3"]
    assert code.resolve("f", code.files["c.c"]) == []


def test_a_macro_defines_a_function_where_it_is_used(indexed):
    made, after = indexed(a="\nTWICE(x, 1)\nvoid after(void) {}").files["a.c"].functions
    assert (made.name, made.line, made.static, made.calls) == ("twice_x", 2, True, ["once"])
    assert (after.name, after.line, after.static) == ("after", 3, False)


def test_an_edit_is_seen_at_once(indexed):
    assert indexed(a="void f(void) {}\n").locate("f") == "impl/a.c:1"
    assert indexed(a="\nvoid f(void) {}").locate("f") == "impl/a.c:2"


def test_a_comment_above_is_about_the_declarations_under_it(indexed):
    text = "/* One\n * two */\nvoid a(void);\nvoid b(void);\nvoid c(void); /* three */\n\nvoid d(void);"
    comments = [item.comment for item in indexed(a=text).files["a.c"].prototypes]
    assert comments == ["One two", "One two", "three", ""]


def test_every_body_in_libbec_belongs_to_a_function():
    for file in index().files.values():
        depth, bodies = 0, set()
        for match in re.finditer(rb""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'|(\)\s*)?\{|\}""", file.layers.code):
            if match[1] and depth == 0:
                bodies.add(file.line(match.end() - 1))
            depth += {b"{": 1, b"}": -1}.get(match[0][-1:], 0)
        found = {file.line(item.body.start_byte) for item in file.functions if not item.expansion}
        assert bodies == found, file.name
