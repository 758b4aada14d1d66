# From the top of the repository: docker build -f docker/Dockerfile -t footfall .
FROM debian:12-slim AS build
WORKDIR /footfall
COPY scripts scripts
RUN scripts/install-packages build
COPY CMakeLists.txt CMakePresets.json ./
COPY include include
COPY src src
RUN cmake --preset release -DFOOTFALL_TESTS=OFF && scripts/build

FROM debian:12-slim
RUN apt-get update \
 && apt-get install --yes --no-install-recommends \
      libabsl20220623 libfmt9 libhwy1 libisal2 liblua5.1-0 liblzf1 libmimalloc2.0 libsimdjson14 \
      libspdlog1.10 libssl3 lua-bitop lua-cjson ca-certificates tzdata zlib1g \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --system footfall \
 && install --directory --owner footfall /data
COPY --from=build /footfall/build/release/footfall /usr/local/bin/
USER footfall
VOLUME /data
EXPOSE 6379
ENTRYPOINT ["footfall", "--dir", "/data", "--bind", "* -::*"]
