apiVersion: 1
providers:
  - name: hashlane
    type: file
    options: {path: /etc/grafana/dashboards}
