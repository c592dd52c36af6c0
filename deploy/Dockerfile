# From the repository's root: docker build -f deploy/Dockerfile -t eggladder:0.2.0 .
ARG BUILD_IMAGE=docker.io/library/rust:1.95-slim-trixie
# No shell and no package manager: only the C runtime and the CA certificates.
ARG RUN_IMAGE=gcr.io/distroless/cc-debian13:nonroot

FROM $BUILD_IMAGE AS build
WORKDIR /src
COPY . .
# The copy lets target/ be a mounted folder, which a later stage cannot see.
RUN cargo build --release --locked && cp target/release/eggladder /eggladder

FROM $RUN_IMAGE
COPY --from=build /eggladder /usr/local/bin/eggladder
USER 65532:65532
ENV EGGLADDER_LISTEN=0.0.0.0:50051 EGGLADDER_METRICS_LISTEN=0.0.0.0:9464
EXPOSE 50051 9464
# This follows the variables above, so set the addresses there and not by flags. It works with TLS.
HEALTHCHECK CMD ["/usr/local/bin/eggladder", "health", "--local"]
ENTRYPOINT ["/usr/local/bin/eggladder"]
CMD ["serve"]
