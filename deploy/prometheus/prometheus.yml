global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [rules.yml]

scrape_configs:
  # The rules and dashboards expect this job's name, and one store behind it.
  - job_name: windvane
    authorization:
      credentials_file: /run/secrets/http_token
    dns_sd_configs:
      # Each resolves to all its replicas. The dot keeps the host's search domains out of it.
      - names: [enrich., track., console.]
        type: A
        port: 8750
        refresh_interval: 15s
    relabel_configs:
      - source_labels: [__meta_dns_name]
        regex: ([a-z]+).*
        target_label: role
