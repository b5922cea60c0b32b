# Scrapes fleetdrift and loads its alerts: `prometheus --config.file=prometheus.yml`.
global:
  scrape_interval: 1m
  evaluation_interval: 1m

rule_files: [alerts.yml]

alerting:
  alertmanagers:
    - static_configs:
        - targets: ["127.0.0.1:9093"]

scrape_configs:
  # FleetdriftDown looks for this name.
  - job_name: fleetdrift
    # `account` and `region` must stay those that were scanned, even where the target has labels of the same names.
    honor_labels: true
    static_configs:
      - targets: ["127.0.0.1:9753"]
