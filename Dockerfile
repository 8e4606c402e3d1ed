# Both must be the same Debian release, since the binary links its C and C++ libraries.
ARG RUST_IMAGE=rust:1-bookworm
ARG RUNTIME_IMAGE=debian:bookworm-slim

FROM ${RUST_IMAGE} AS build
RUN apt-get update && apt-get install -y --no-install-recommends verilator
WORKDIR /src
COPY . .
# An image without the simulated backends is an error, not a warning.
ENV HASHLANE_REQUIRE_SIMULATORS=1
ARG HASHLANE_FPGA_VARIANT
RUN cargo build --release --locked --package hashlane \
    && install -D --strip -t /out "${CARGO_TARGET_DIR:-target}/release/hashlane"

FROM ${RUNTIME_IMAGE}
# The clients check HTTPS buckets and servers against the system's trust store.
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /out/hashlane /usr/local/bin/
# A number, so that Kubernetes can tell that it is not root.
USER 65532:65532
# The server will not start on these until it is told who may call it.
ENV HASHLANE_LISTEN=0.0.0.0:50051 HASHLANE_METRICS_LISTEN=0.0.0.0:9464
EXPOSE 50051 9464
HEALTHCHECK --interval=5s --timeout=3s --start-period=30s CMD ["hashlane", "health"]
ENTRYPOINT ["hashlane"]
CMD ["serve"]
