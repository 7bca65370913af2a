# The context is the checkout: docker build -f fuzz/oss-fuzz/Dockerfile .
# In OSS-Fuzz's own repository, a `RUN git clone` of project.yaml's main_repo takes the place of the COPY.
FROM gcr.io/oss-fuzz-base/base-builder:ubuntu-24-04
COPY . $SRC/taucheck
WORKDIR $SRC/taucheck
RUN cp fuzz/oss-fuzz/build.sh $SRC/ && env -u CC -u CXX -u CFLAGS -u CXXFLAGS ./taucheck list curves
