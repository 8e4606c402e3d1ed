# Replicas behind HAProxy, with Prometheus and Grafana. docs/deployment.md lists the variables.

x-confined: &confined
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

# Without a value, each argument comes from the environment or else from the Dockerfile.
x-build: &build {context: ., args: [RUST_IMAGE, RUNTIME_IMAGE, HASHLANE_FPGA_VARIANT]}

services:
  hashlane:
    <<: *confined
    build: *build
    restart: unless-stopped
    deploy:
      replicas: ${REPLICAS:-3}
    environment:
      # The only way in from outside is HAProxy's port, on loopback.
      HASHLANE_ALLOW_UNAUTHENTICATED: "true"
      HASHLANE_LOG_FORMAT: json
    # Above the server's own 30 s for open streams.
    stop_grace_period: 35s

  haproxy:
    <<: *confined
    image: ${HAPROXY_IMAGE:-haproxy:3.0}
    restart: unless-stopped
    depends_on: [hashlane]
    ports: ["127.0.0.1:${GRPC_PORT:-50051}:50051"]
    volumes: ["./deploy/haproxy:/usr/local/etc/haproxy:ro"]
    ulimits:
      nofile: 16384

  prometheus:
    <<: *confined
    image: ${PROMETHEUS_IMAGE:-prom/prometheus:v3.5.0}
    restart: unless-stopped
    ports: ["127.0.0.1:${PROMETHEUS_PORT:-9090}:9090"]
    volumes: ["./deploy/prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]

  grafana:
    image: ${GRAFANA_IMAGE:-grafana/grafana:12.1.0}
    restart: unless-stopped
    depends_on: [prometheus]
    ports: ["127.0.0.1:${GRAFANA_PORT:-3000}:3000"]
    environment:
      # Anyone may look, and there is no default password to forget.
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/hashlane.json
    volumes:
      - ./deploy/grafana/provisioning:/etc/grafana/provisioning:ro
      - ./deploy/grafana/dashboards:/etc/grafana/dashboards:ro

  # Flags after `docker compose run bench` replace the command.
  bench:
    <<: *confined
    profiles: [bench]
    build: *build
    depends_on: [haproxy]
    healthcheck: {disable: true}
    # `http://` lets a token cross the stack's own network, which never leaves this machine.
    entrypoint: [hashlane, bench, --server, "http://haproxy:50051"]
    command: [--backends, cpu, --sizes, 16MiB, --concurrency, "16", --duration, 20s]

volumes:
  prometheus:
