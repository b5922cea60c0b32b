# For compose.yaml. To send the alerts on, add `alerting` as ../prometheus.yml does.
global:
  scrape_interval: 1m
  evaluation_interval: 1m

rule_files: [../alerts.yml]

scrape_configs:
  - job_name: fleetdrift
    honor_labels: true
    static_configs:
      - targets: ["fleetdrift:9753"]
