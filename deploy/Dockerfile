# From the repository's root: docker build -f deploy/Dockerfile -t eigentrack .
# This file has not been run: the project's tests have no container runtime.
FROM golang:1.26 AS build
WORKDIR /src
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -o /eigentrack ./cmd/eigentrack && mkdir /state

FROM scratch
COPY --from=build /eigentrack /eigentrack
COPY --from=build --chown=65532:65532 /state /state
USER 65532:65532
# The token, the certificate and the models are kept here.
ENV XDG_CONFIG_HOME=/state EIGENTRACK_LISTEN=:7447
VOLUME /state
EXPOSE 7447
ENTRYPOINT ["/eigentrack"]
CMD ["serve"]
