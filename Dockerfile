# The base has CA certificates, and a user that is not root.
ARG BASE=gcr.io/distroless/static-debian12:nonroot

FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -tags=kustomize_disable_go_plugin_support -ldflags="-s -w" -o /out/slipway ./cmd/slipway

FROM $BASE
COPY --from=build /out/slipway /slipway
USER 65532:65532
EXPOSE 8080
ENTRYPOINT ["/slipway"]
CMD ["serve", "--config", "/etc/slipway/slipway.yaml"]
