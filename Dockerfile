FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -ldflags="-s -w" -o /out/slipway ./cmd/slipway
RUN mkdir -p /out/cache/kubebuilder-envtest

# The base has CA certificates, and a user that is not root.
FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /out/slipway /slipway
# A library of the demo stops any command at start if it can neither find nor make this folder, as on a read-only root.
COPY --from=build --chown=65532:65532 /out/cache /var/cache/slipway
ENV XDG_CACHE_HOME=/var/cache/slipway
USER 65532:65532
EXPOSE 8080
ENTRYPOINT ["/slipway"]
CMD ["serve", "--config", "/etc/slipway/slipway.yaml"]
