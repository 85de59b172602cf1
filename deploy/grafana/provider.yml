apiVersion: 1
providers:
  - name: windvane
    folder: Windvane
    type: file
    options:
      path: /etc/grafana/dashboards
