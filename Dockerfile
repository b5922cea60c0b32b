FROM rust:1.95-bookworm AS build
WORKDIR /build

# The dependencies take about twenty minutes, so they get a layer of their own.
COPY Cargo.toml Cargo.lock ./
RUN mkdir -p src benches/speed && touch src/lib.rs \
    && echo 'fn main() {}' | tee src/main.rs > benches/speed/main.rs \
    && cargo build --release --locked

COPY build.rs askama.toml ./
COPY migrations migrations
COPY docs/alerts.md docs/
COPY src src
RUN touch src/lib.rs src/main.rs && cargo build --release --locked && mkdir /data

FROM gcr.io/distroless/cc-debian12:nonroot
COPY --from=build /build/target/release/fleetdrift /usr/local/bin/fleetdrift
COPY --from=build --chown=65532:65532 /data /data
USER 65532:65532
WORKDIR /data
VOLUME /data
# Beyond loopback only the metrics and the probes answer, until FLEETDRIFT_TOKEN is set.
ENV FLEETDRIFT_LISTEN=0.0.0.0:9753 FLEETDRIFT_LOG_FORMAT=json
EXPOSE 9753
ENTRYPOINT ["/usr/local/bin/fleetdrift"]
CMD ["serve"]
