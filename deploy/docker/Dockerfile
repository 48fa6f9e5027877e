# From the root of the checkout: docker build -f deploy/docker/Dockerfile -t otelcol-mcp .
FROM golang:1.27 AS build
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    make build PGO=on && mkdir -m 0700 /state

FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /src/bin/ /usr/local/bin/
COPY config/ /etc/otelcol-mcp/
COPY deploy/docker/container.yaml /etc/otelcol-mcp/
# A new volume takes the owner of this directory.
COPY --from=build --chown=65532:65532 /state /var/lib/otelcol-mcp
ENV OTELCOL_MCP_STATE_DIR=/var/lib/otelcol-mcp
# For a container of 512 MiB. Set it to about 80% of a different limit.
ENV GOMEMLIMIT=400MiB
ENV OTELCOL_MCP_UI_ENABLED=false
VOLUME /var/lib/otelcol-mcp
USER 65532:65532
EXPOSE 4320
ENTRYPOINT ["/usr/local/bin/otelcol-mcp"]
CMD ["--config=/etc/otelcol-mcp/default.yaml", "--config=/etc/otelcol-mcp/container.yaml"]
