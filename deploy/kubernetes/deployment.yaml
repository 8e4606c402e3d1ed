apiVersion: apps/v1
kind: Deployment
metadata:
  name: hashlane
spec:
  # No `replicas`: applying it would undo the autoscaler's work.
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    metadata:
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9464"}
    spec:
      automountServiceAccountToken: false
      # They would add HASHLANE_* variables, which is where the server looks for settings.
      enableServiceLinks: false
      # Above the pause before stopping plus the server's grace period.
      terminationGracePeriodSeconds: 45
      securityContext:
        runAsNonRoot: true
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: hashlane}
      containers:
        - name: hashlane
          image: hashlane
          env:
            - {name: HASHLANE_TOKEN_FILE, value: /etc/hashlane/tokens}
            - {name: HASHLANE_TLS_CERT, value: /etc/hashlane-tls/tls.crt}
            - {name: HASHLANE_TLS_KEY, value: /etc/hashlane-tls/tls.key}
            - {name: HASHLANE_LOG_FORMAT, value: json}
            - {name: HASHLANE_GRACE_PERIOD, value: 30s}
            - {name: HASHLANE_MAX_BUFFERED_BYTES, value: 1GiB}
            # The default is one for each of the node's cores.
            - {name: HASHLANE_WORKERS, value: "2"}
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: metrics, containerPort: 9464}
          resources:
            requests: {cpu: "2", memory: 1536Mi}
            limits: {memory: 1536Mi}
          # On the metrics port, which is plain HTTP.
          startupProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 1
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 2
            timeoutSeconds: 2
          # Not /healthz: a quarantined backend is retested without a restart.
          livenessProbe:
            httpGet: {path: /metrics, port: metrics}
            timeoutSeconds: 5
          lifecycle:
            # Keeps taking calls until the Services have dropped this pod.
            preStop:
              exec: {command: [sleep, "5"]}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tokens, mountPath: /etc/hashlane, readOnly: true}
            - {name: tls, mountPath: /etc/hashlane-tls, readOnly: true}
      volumes:
        - name: tokens
          secret: {secretName: hashlane-tokens, defaultMode: 0440}
        - name: tls
          secret: {secretName: hashlane-tls, defaultMode: 0440}
