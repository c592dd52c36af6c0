# From the repository's root: docker build -f deploy/Dockerfile -t eggladder:0.1.0 .
FROM rust:1.95-slim-trixie AS build
WORKDIR /src
COPY . .
RUN cargo build --release --locked

# No shell and no package manager: only the C runtime and the CA certificates.
FROM gcr.io/distroless/cc-debian13:nonroot
COPY --from=build /src/target/release/eggladder /usr/local/bin/eggladder
USER 65532:65532
ENV EGGLADDER_LISTEN=0.0.0.0:50051 EGGLADDER_METRICS_LISTEN=0.0.0.0:9464
EXPOSE 50051 9464
# This follows the variables above, so set the addresses there and not by flags. It works with TLS.
HEALTHCHECK CMD ["eggladder", "health", "--local"]
ENTRYPOINT ["eggladder"]
CMD ["serve"]
