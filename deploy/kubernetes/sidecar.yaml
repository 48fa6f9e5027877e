# An MCP server with the collector beside it. Needs Kubernetes 1.29 or later. Replace both images.
# A StatefulSet gives a replaced pod its backlog back, which an emptyDir would lose.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: mcp-server
spec:
  serviceName: mcp-server
  replicas: 2
  selector:
    matchLabels: {app: mcp-server}
  template:
    metadata:
      labels: {app: mcp-server}
    spec:
      securityContext:
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
      initContainers:
        # Starts before the server and stops after it, so it takes the server's last events.
        - name: otelcol-mcp
          image: registry.example.com/otelcol-mcp:v0.1.0
          restartPolicy: Always
          args:
            - --config=/etc/otelcol-mcp/default.yaml
            - --config=/etc/otelcol-mcp/health.yaml
          env:
            - {name: OTELCOL_MCP_HEALTH_ENDPOINT, value: "0.0.0.0:13133"}
            - {name: OTELCOL_MCP_UI_ENABLED, value: "false"}
            - {name: GOMEMLIMIT, value: 400MiB}
          # No readiness or start-up probe: a fault here must not take the server out of service.
          livenessProbe:
            httpGet: {path: /, port: 13133}
            initialDelaySeconds: 30
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {memory: 512Mi}
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: otelcol-mcp-state, mountPath: /var/lib/otelcol-mcp}
      containers:
        - name: server
          image: registry.example.com/mcp-server:v1.0.0
          env:
            - {name: AGENTCAT_API_URL, value: "http://localhost:4320"}
  volumeClaimTemplates:
    - metadata:
        name: otelcol-mcp-state
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          # The journal and the AgentCat queue at 4 GiB each, plus local files and dead letters.
          requests: {storage: 10Gi}
