# fleetdrift on http://127.0.0.1:9753, a Prometheus with its alert rules on port 9090, and an Alertmanager on port 9093.
name: fleetdrift

x-confined: &confined
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  fleetdrift:
    <<: *confined
    build: ../..
    environment:
      FLEETDRIFT_CONFIG: /etc/fleetdrift/fleetdrift.toml
      FLEETDRIFT_TOKEN: ${FLEETDRIFT_TOKEN:?the pages ask for it}
      # Each of these is passed on if it is set.
      AWS_REGION:
      AWS_ACCESS_KEY_ID:
      AWS_SECRET_ACCESS_KEY:
      AWS_SESSION_TOKEN:
      ALIBABA_CLOUD_ACCESS_KEY_ID:
      ALIBABA_CLOUD_ACCESS_KEY_SECRET:
      ALIBABA_CLOUD_SECURITY_TOKEN:
    ports: ["127.0.0.1:9753:9753"]
    tmpfs: [/tmp]
    volumes:
      - fleetdrift:/data
      - ./fleetdrift.toml:/etc/fleetdrift/fleetdrift.toml:ro
      - type: bind
        source: ${DECLARATIONS:?give the absolute path of the folder to compare}
        target: /declarations
        read_only: true

  prometheus:
    <<: *confined
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - prometheus:/prometheus
      - ./prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ../alerts.yml:/etc/alerts.yml:ro

  alertmanager:
    <<: *confined
    image: prom/alertmanager:v0.28.1
    ports: ["127.0.0.1:9093:9093"]
    volumes:
      - alertmanager:/alertmanager
      - ../alertmanager.yml:/etc/alertmanager/alertmanager.yml:ro

volumes:
  alertmanager:
  fleetdrift:
  prometheus:
