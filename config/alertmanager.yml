# Routes fleetdrift's alerts by team: `alertmanager --config.file=alertmanager.yml`.
# `tag_team` is there if fleetdrift.toml has `tag_labels = ["team"]` under `[metrics]`.
#
# Add no inhibit rule between these alerts. Two alerts of one owner are about different resources or fields.
route:
  # Resources of no known team, and the alerts about fleetdrift itself.
  receiver: platform-tickets
  # Each owner's alerts, and each new loss, are sent on their own, so that none joins an incident that is acknowledged.
  group_by: [alertname, owner, selection]
  routes:
    # Copy this route for each team.
    - matchers: [tag_team="orders"]
      receiver: orders-tickets
      routes:
        - matchers: [severity="critical"]
          receiver: orders-pager
    - matchers: [severity="critical"]
      receiver: platform-pager

# Give each its pagerduty_configs, slack_configs or the like. Until then, alerts show only in Alertmanager's own pages.
receivers:
  - name: platform-tickets
  - name: platform-pager
  - name: orders-tickets
  - name: orders-pager
