FROM rust:1.95-bookworm AS build
WORKDIR /src
COPY . .
RUN cargo build --profile dist --locked --bin snowlink \
    && install -s target/dist/snowlink /usr/local/bin/snowlink

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --home-dir /data --shell /usr/sbin/nologin snowlink \
    && install -d -o snowlink -g snowlink -m 700 /data
COPY --from=build /usr/local/bin/snowlink /usr/local/bin/snowlink

# By number, so that Kubernetes can tell that it is not root.
USER 10001
WORKDIR /data
# Railway refuses an image that declares a volume, so the program checks that one is mounted instead.
# A platform's own PORT replaces this one.
ENV SNOWLINK_REQUIRE_VOLUME=true PORT=8080
EXPOSE 8080
# An upgrade first copies a SQLite file aside, which takes minutes if it is very large.
HEALTHCHECK --interval=15s --timeout=5s --start-period=5m CMD ["snowlink", "healthcheck"]
ENTRYPOINT ["snowlink"]
CMD ["serve"]
