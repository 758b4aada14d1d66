# From the top of the repository: docker build -f docker/Dockerfile -t footfall .
# It needs BuildKit, which is the default builder from Docker 23 on.
FROM debian:12-slim AS build
WORKDIR /footfall
COPY scripts scripts
RUN scripts/install-packages build
COPY . .
RUN cmake --preset release -DFOOTFALL_TESTS=OFF \
 && scripts/build \
 && cpack --config build/release/CPackConfig.cmake -B /packages

# Redis Sentinel, for compose.sentinel.yaml.
FROM debian:12-slim AS sentinel
RUN useradd --system --uid 999 --user-group sentinel \
 && install --directory --owner sentinel --group sentinel /var/lib/sentinel \
 && apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends redis-sentinel \
 && rm -rf /var/lib/apt/lists/*
COPY docker/start-sentinel /usr/local/bin/
USER 999:999
VOLUME /var/lib/sentinel
EXPOSE 26379
HEALTHCHECK --interval=10s CMD REDISCLI_AUTH="$FOOTFALL_PASSWORD" redis-cli -e -p 26379 PING
ENTRYPOINT ["start-sentinel"]

FROM debian:12-slim AS server
# The user's number is fixed, so that a volume suits every later image.
RUN --mount=from=build,source=/packages,target=/packages \
    useradd --system --uid 999 --user-group footfall \
 && apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
      /packages/footfall_*.deb ca-certificates curl \
 && rm -rf /var/lib/apt/lists/*
COPY docker/start-footfall /usr/local/bin/
USER 999:999
WORKDIR /var/lib/footfall
VOLUME /var/lib/footfall
EXPOSE 6379 8080
# The server is not healthy while it loads its data.
HEALTHCHECK --interval=10s --start-period=5m \
  CMD ["curl", "--fail", "--silent", "--noproxy", "*", "http://127.0.0.1:8080/healthz"]
ENTRYPOINT ["start-footfall"]
