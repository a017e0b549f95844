# From the repository's root: docker build -f docker/Dockerfile -t synthscore .
# The runtime image's C library must be no older than the builder's.
ARG RUST_IMAGE=rust:1-slim-bookworm
ARG RUNTIME_IMAGE=debian:bookworm-slim

FROM ${RUST_IMAGE} AS build
WORKDIR /src
COPY . .
RUN cargo install --locked --path . --root /out && strip /out/bin/synthscore

FROM ${RUNTIME_IMAGE}
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /data synthscore \
    && install -d -o synthscore -g synthscore -m 700 /data
# For webhooks and `models fetch` over HTTPS.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/bin/synthscore /usr/local/bin/
ENV SYNTHSCORE_LISTEN=0.0.0.0:8080 SYNTHSCORE_DATA_DIR=/data SYNTHSCORE_LOG_FORMAT=json
# By number, so that Kubernetes can tell that it is not root.
USER 10001:10001
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=5s --timeout=4s --start-period=30s CMD ["synthscore", "ready"]
ENTRYPOINT ["synthscore"]
CMD ["serve"]
