# For compose.yaml.
global:
  scrape_interval: 1m
  evaluation_interval: 1m

rule_files: [../alerts.yml]

alerting:
  alertmanagers:
    - static_configs:
        - targets: ["alertmanager:9093"]

scrape_configs:
  - job_name: fleetdrift
    honor_labels: true
    static_configs:
      - targets: ["fleetdrift:9753"]
