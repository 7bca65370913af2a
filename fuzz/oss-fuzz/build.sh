#!/usr/bin/env bash
# Builds the fuzz targets as OSS-Fuzz expects: into $OUT, with $CC, $CXX, $CFLAGS, $CXXFLAGS and $LIB_FUZZING_ENGINE.
#
#     build.sh [CURVE...]
#
# $PYTHON may name an interpreter that has taucheck, and $IMPL a copy of the folder impl.
# shellcheck disable=SC2086  # the compilers and their flags are lists of words
set -euo pipefail
: "${CC:?}" "${CXX:?}" "${CFLAGS:?}" "${LIB_FUZZING_ENGINE:?}" "${OUT:?}" "${WORK:?}"
# OSS-Fuzz runs a copy of this script, in $SRC, which holds the checkout.
root=$(realpath "$(dirname "$0")/../..")
[[ -f $root/ci/bootstrap.py ]] || root=$(realpath "${SRC:?}/taucheck")
mkdir -p "$OUT" "$WORK"
OUT=$(realpath "$OUT") WORK=$(realpath "$WORK") IMPL=$(realpath "${IMPL:-$root/impl}")

# Sage derives the boundary cases, now. Nothing that is installed for it may get the fuzzer's flags.
python=(python3 -I "$root/ci/bootstrap.py" runtime python)
[[ -z ${PYTHON:-} ]] || python=("$PYTHON")
tool() { env -u CC -u CXX -u CFLAGS -u CXXFLAGS "${python[@]}" -P "$@"; }
degrees=$(tool -m taucheck.fuzz.oss_fuzz "$WORK" "$OUT" "$@")
cmake=$(tool -c 'from taucheck.impl.build import CMAKE; print(CMAKE)')
ninja=$(tool -c 'from taucheck.impl.build import NINJA; print(NINJA)')

cd "$WORK"
"$cmake" -G Ninja -S "$IMPL" -B libbec --log-level=WARNING -DCMAKE_MAKE_PROGRAM="$ninja" -DCMAKE_BUILD_TYPE=None \
    -DCMAKE_C_FLAGS="$CFLAGS -DBEC_NO_UNROLL" -DBEC_CHECKING=ON -DBEC_TOOLS=ON -DBEC_FIELDS="$degrees"
"$ninja" -C libbec bec_dispatch bec_variants bec_static

# The harness keeps the sanitizer, which MemorySanitizer needs, but its own coverage would mislead the engine.
compile() {
    $CC $CFLAGS -O2 -fno-sanitize=fuzzer-no-link -I"$IMPL"/{include,src,variants,dispatch} -Ilibbec/generated -c "$@"
}
objects=()
for source in "$root"/fuzz/harness/*.c; do
    name=$(basename "$source" .c)
    [[ $name != plan_text ]] || continue
    compile "$source" -o "$name.o"
    objects+=("$name.o")
done
for m in ${degrees//;/ }; do
    compile "$root/fuzz/harness/plan_text.c" -DEMBEDDED_PLAN="\"gf$m.plan\"" -o "gf$m.o"
    $CXX ${CXXFLAGS:-$CFLAGS} "gf$m.o" "${objects[@]}" libbec/libbec{_dispatch,_variants,}.a $LIB_FUZZING_ENGINE \
        @libbec/generated/checking.options -Wl,--wrap=__sanitizer_cov_trace_{,const_}cmp{4,8} -o "$OUT/bec_gf${m}_fuzzer"
done
