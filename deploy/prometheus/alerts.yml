groups:
  - name: hashlane-alerts
    rules:
      # A dead replica leaves DNS and takes its series along, so these two count the living.
      - alert: HashlaneDown
        expr: absent(up{job="hashlane"} == 1)
        for: 1m
        labels: {severity: critical}
        annotations: {summary: No replica answers.}

      - alert: HashlaneNoSpareReplica
        expr: sum(up{job="hashlane"}) == 1
        for: 5m
        labels: {severity: warning}
        annotations: {summary: Only one replica answers.}

      - alert: HashlaneProxyDown
        expr: up{job="haproxy"} == 0 or haproxy_backend_active_servers{proxy="replicas"} == 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: HAProxy is down or has no healthy replica.}

      - alert: HashlaneWrongResults
        expr: increase(hashlane_backend_faults_total{kind="mismatch"}[10m]) > 0
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.backend }} failed a cross-check."}

      - alert: HashlaneBackendDown
        expr: hashlane_backend_up == 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.backend }} takes no work."}

      - alert: HashlaneCallsFailing
        expr: job:hashlane_failures:ratio_rate5m > 0.05
        for: 5m
        labels: {severity: critical}
        annotations: {summary: The service fails over 5% of calls.}

      - alert: HashlaneRefusingCalls
        expr: code:hashlane_requests:rate1m{code="RESOURCE_EXHAUSTED"} > 0.1
        for: 5m
        labels: {severity: warning}
        annotations: {summary: Calls keep meeting a limit.}

      - alert: HashlaneMemoryBudgetNearlySpent
        expr: instance:hashlane_buffered:ratio > 0.8
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} holds over 80% of its memory budget."}

      # The simulated backends are slow by nature.
      - alert: HashlaneSaturated
        expr: backend:hashlane_queue_wait_seconds:p99_1m{backend!~"fpga|hls"} > 0.25
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "Data waits over 250 ms for a lane of {{ $labels.backend }}."}

      # Its calls are refused, or are slowed for over half of the time.
      - alert: HashlaneTenantAtLimit
        expr: |
          sum by (tenant) (rate(hashlane_tenant_refusals_total[5m])) > 0.1
          or max by (tenant) (rate(hashlane_tenant_throttled_seconds_total[5m])) > 0.5
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "Tenant {{ $labels.tenant }} is at one of its limits."}

      # The replica stays healthy, so nothing else shows it.
      - alert: HashlaneSourceStuck
        expr: hashlane_source_stuck == 1
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "Source {{ $labels.source }} does not answer on {{ $labels.instance }}."}
