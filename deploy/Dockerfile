# From the repository's root: docker build -f deploy/Dockerfile -t groundswell:0.1.0 .

FROM docker.io/library/rust:1.95-bookworm AS builder
WORKDIR /src
COPY . .
# Linked statically, so that the image needs nothing else.
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/src/target \
    cargo rustc --locked --release --bin groundswell -- -C target-feature=+crt-static -C strip=symbols && \
    install -D target/release/groundswell /out/bin/groundswell
RUN mkdir /empty

FROM scratch
COPY --from=builder /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/ca-certificates.crt
COPY --from=builder --chown=65532:65532 /empty /tmp
COPY --from=builder --chown=65532:65532 /empty /data
COPY --from=builder /out/bin/groundswell /usr/local/bin/groundswell
USER 65532:65532
WORKDIR /data
# The coordinator's port, a worker's, the admin port of either, and the boards' HTTP port.
EXPOSE 7400 7401 7402 7480
ENTRYPOINT ["/usr/local/bin/groundswell"]
