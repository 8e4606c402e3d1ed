global:
  scrape_interval: 5s
  evaluation_interval: 5s

rule_files: [recording.yml, alerts.yml]

scrape_configs:
  # Docker's DNS gives an address for each running replica.
  - job_name: hashlane
    dns_sd_configs:
      - {names: [hashlane], type: A, port: 9464, refresh_interval: 5s}

  - job_name: haproxy
    # Leaves out the slots that no replica fills.
    params: {no-maint: [""]}
    static_configs:
      - targets: ["haproxy:8404"]
