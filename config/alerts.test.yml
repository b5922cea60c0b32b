# `promtool test rules alerts.test.yml`. Time starts at 0, so a finding whose timestamp is 0 opened as the test began.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: a template change that is never rolled out wakes nobody, and hides no member that needs less
    interval: 1m
    input_series:
      - &up
        series: 'up{job="fleetdrift",instance="a:9753"}'
        values: 1x4500
      - &pages
        series: 'fleetdrift_pages_info{job="fleetdrift",instance="a:9753",url="https://drift.example.com"}'
        values: 1x4500
      - series: 'fleetdrift_owner_concern_findings{job="fleetdrift",instance="a:9753",account="1",region="r",owner="web",kind="outdated",concern="replacement",selection="replacement web"}'
        values: 300x4500
      - series: 'fleetdrift_owner_concern_since_timestamp_seconds{job="fleetdrift",instance="a:9753",account="1",region="r",owner="web",kind="outdated",concern="replacement",selection="replacement web"}'
        values: 0x4500
      - series: 'fleetdrift_owner_concern_info{job="fleetdrift",instance="a:9753",account="1",region="r",kind="outdated",selection="replacement web",names="ImageId"}'
        values: 1x4500
      - series: 'fleetdrift_owner_concern_findings{job="fleetdrift",instance="a:9753",account="1",region="r",owner="web",kind="outdated",concern="other",selection="other web"}'
        values: 20x4500
      - series: 'fleetdrift_owner_concern_since_timestamp_seconds{job="fleetdrift",instance="a:9753",account="1",region="r",owner="web",kind="outdated",concern="other",selection="other web"}'
        values: 0x4500
      - series: 'fleetdrift_owner_concern_info{job="fleetdrift",instance="a:9753",account="1",region="r",kind="outdated",selection="other web",names="InstanceType"}'
        values: 1x4500
    promql_expr_test:
      - eval_time: 6h
        expr: &firing count by (alertname) (ALERTS{alertstate="firing"})
        exp_samples: []
      - {eval_time: 6h1m, expr: *firing, exp_samples: [{labels: '{alertname="FleetdriftReplacementNeeded"}', value: 1}]}
      - {eval_time: 72h, expr: *firing, exp_samples: [{labels: '{alertname="FleetdriftReplacementNeeded"}', value: 1}]}
      - {eval_time: 72h1m, expr: *firing, exp_samples: [{labels: '{alertname="FleetdriftReplacementNeeded"}', value: 1}, {labels: '{alertname="FleetdriftLastingOutdated"}', value: 1}]}
      - {eval_time: 74h, expr: 'count_over_time(ALERTS{severity="critical"}[74h])', exp_samples: []}
    alert_rule_test:
      - eval_time: 7h
        alertname: FleetdriftReplacementNeeded
        exp_alerts:
          - exp_labels: {job: fleetdrift, severity: warning, url: "https://drift.example.com", account: "1", region: r, owner: web, kind: outdated, concern: replacement, selection: "replacement web"}
            exp_annotations:
              summary: "web in 1 r: 300 to replace (outdated): ImageId"
              page: https://drift.example.com/findings?owner=web&kind=outdated&account=1&region=r&alert=replacement+web
              runbook: https://drift.example.com/runbook#fleetdriftreplacementneeded
      - eval_time: 74h
        alertname: FleetdriftLastingOutdated
        exp_alerts:
          - exp_labels: {job: fleetdrift, severity: warning, url: "https://drift.example.com", account: "1", region: r, owner: web, kind: outdated, concern: other, selection: "other web"}
            exp_annotations:
              summary: "web in 1 r: 20 still outdated: InstanceType"
              page: https://drift.example.com/findings?owner=web&kind=outdated&account=1&region=r&alert=other+web
              runbook: https://drift.example.com/runbook#fleetdriftlastingoutdated

  - name: two rollouts of five hours, one after the other, are no alert
    interval: 1m
    input_series:
      - *up
      - *pages
      - series: 'fleetdrift_owner_concern_findings{job="fleetdrift",instance="a:9753",account="1",region="r",owner="web",kind="outdated",concern="replacement",selection="replacement web"}'
        values: 300-1x299 300-1x299 stale
      - series: 'fleetdrift_owner_concern_since_timestamp_seconds{job="fleetdrift",instance="a:9753",account="1",region="r",owner="web",kind="outdated",concern="replacement",selection="replacement web"}'
        values: 0x299 18000x299 stale
    promql_expr_test:
      - {eval_time: 12h, expr: 'count_over_time(ALERTS[12h])', exp_samples: []}

  - name: drift for which the next apply destroys a machine pages, with the owner escaped in its link
    interval: 1m
    input_series:
      - *up
      - *pages
      - series: 'fleetdrift_owner_concern_findings{job="fleetdrift",instance="a:9753",account="1",region="r",owner="a/b &c#é",kind="drift",concern="loss",selection="loss ''a/b &c#é''"}'
        values: 2x1500
      - series: 'fleetdrift_owner_concern_since_timestamp_seconds{job="fleetdrift",instance="a:9753",account="1",region="r",owner="a/b &c#é",kind="drift",concern="loss",selection="loss ''a/b &c#é''"}'
        values: 0x1500
      - series: 'fleetdrift_owner_concern_info{job="fleetdrift",instance="a:9753",account="1",region="r",kind="drift",selection="loss ''a/b &c#é''",names="ImageId, KeyName"}'
        values: 1x1500
    promql_expr_test:
      - {eval_time: 30m, expr: *firing, exp_samples: []}
      - {eval_time: 31m, expr: *firing, exp_samples: [{labels: '{alertname="FleetdriftReplacementNeeded"}', value: 1}]}
      - {eval_time: 25h, expr: *firing, exp_samples: [{labels: '{alertname="FleetdriftReplacementNeeded"}', value: 1}]}
    alert_rule_test:
      - eval_time: 1h
        alertname: FleetdriftReplacementNeeded
        exp_alerts:
          - exp_labels: {job: fleetdrift, severity: critical, url: "https://drift.example.com", account: "1", region: r, owner: "a/b &c#é", kind: drift, concern: loss, selection: "loss 'a/b &c#é'"}
            exp_annotations:
              summary: "a/b &c#é in 1 r: 2 that the next apply destroys (drift): ImageId, KeyName"
              page: https://drift.example.com/findings?owner=a%2Fb+%26c%23%C3%A9&kind=drift&account=1&region=r&alert=loss+%27a%2Fb+%26c%23%C3%A9%27
              runbook: https://drift.example.com/runbook#fleetdriftreplacementneeded

  - name: a volume that was grown wakes nobody, and does not hide its owner's other drift
    interval: 1m
    input_series:
      - *up
      - *pages
      - series: 'fleetdrift_owner_concern_findings{job="fleetdrift",instance="a:9753",account="1",region="r",owner="db",kind="drift",concern="replacement",selection="replacement db"}'
        values: 1x1600
      - series: 'fleetdrift_owner_concern_since_timestamp_seconds{job="fleetdrift",instance="a:9753",account="1",region="r",owner="db",kind="drift",concern="replacement",selection="replacement db"}'
        values: 0x1600
      - series: 'fleetdrift_owner_concern_info{job="fleetdrift",instance="a:9753",account="1",region="r",kind="drift",selection="replacement db",names="BlockDeviceMappings.Ebs.VolumeSize"}'
        values: 1x1600
      - series: 'fleetdrift_owner_concern_findings{job="fleetdrift",instance="a:9753",account="1",region="r",owner="db",kind="drift",concern="other",selection="other db"}'
        values: _x60 1x1540
      - series: 'fleetdrift_owner_concern_since_timestamp_seconds{job="fleetdrift",instance="a:9753",account="1",region="r",owner="db",kind="drift",concern="other",selection="other db"}'
        values: _x60 3600x1540
      - series: 'fleetdrift_owner_concern_info{job="fleetdrift",instance="a:9753",account="1",region="r",kind="drift",selection="other db",names="MetadataOptions.HttpTokens"}'
        values: _x60 1x1540
    promql_expr_test:
      - {eval_time: 25h, expr: *firing, exp_samples: [{labels: '{alertname="FleetdriftReplacementNeeded"}', value: 1}]}
      - {eval_time: 25h1m, expr: *firing, exp_samples: [{labels: '{alertname="FleetdriftReplacementNeeded"}', value: 1}, {labels: '{alertname="FleetdriftLastingDrift"}', value: 1}]}
      - {eval_time: 26h, expr: 'count_over_time(ALERTS{severity="critical"}[26h])', exp_samples: []}
    alert_rule_test:
      - eval_time: 26h
        alertname: FleetdriftReplacementNeeded
        exp_alerts:
          - exp_labels: {job: fleetdrift, severity: warning, url: "https://drift.example.com", account: "1", region: r, owner: db, kind: drift, concern: replacement, selection: "replacement db"}
            exp_annotations:
              summary: "db in 1 r: 1 to replace (drift): BlockDeviceMappings.Ebs.VolumeSize"
              page: https://drift.example.com/findings?owner=db&kind=drift&account=1&region=r&alert=replacement+db
              runbook: https://drift.example.com/runbook#fleetdriftreplacementneeded
      - eval_time: 26h
        alertname: FleetdriftLastingDrift
        exp_alerts:
          - exp_labels: {job: fleetdrift, severity: warning, url: "https://drift.example.com", account: "1", region: r, owner: db, kind: drift, concern: other, selection: "other db"}
            exp_annotations:
              summary: "db in 1 r: 1 still drifted: MetadataOptions.HttpTokens"
              page: https://drift.example.com/findings?owner=db&kind=drift&account=1&region=r&alert=other+db
              runbook: https://drift.example.com/runbook#fleetdriftlastingdrift

  - name: each team has its own alert, which stays the same alert when its fields change
    interval: 1m
    input_series:
      - *up
      - *pages
      - series: 'fleetdrift_owner_concern_findings{job="fleetdrift",instance="a:9753",account="1",region="r",owner="infra",kind="drift",concern="loss",selection="loss infra team orders",tag_team="orders"}'
        values: 1x60
      - series: 'fleetdrift_owner_concern_since_timestamp_seconds{job="fleetdrift",instance="a:9753",account="1",region="r",owner="infra",kind="drift",concern="loss",selection="loss infra team orders",tag_team="orders"}'
        values: 0x60
      - series: 'fleetdrift_owner_concern_info{job="fleetdrift",instance="a:9753",account="1",region="r",kind="drift",selection="loss infra team orders",names="ImageId"}'
        values: 1x39 stale
      - series: 'fleetdrift_owner_concern_info{job="fleetdrift",instance="a:9753",account="1",region="r",kind="drift",selection="loss infra team orders",names="ImageId, KeyName"}'
        values: _x40 1x20
      - series: 'fleetdrift_owner_concern_findings{job="fleetdrift",instance="a:9753",account="1",region="r",owner="infra",kind="drift",concern="loss",selection="loss infra team ''''"}'
        values: 2x60
      - series: 'fleetdrift_owner_concern_since_timestamp_seconds{job="fleetdrift",instance="a:9753",account="1",region="r",owner="infra",kind="drift",concern="loss",selection="loss infra team ''''"}'
        values: 0x60
      - series: 'fleetdrift_owner_concern_info{job="fleetdrift",instance="a:9753",account="1",region="r",kind="drift",selection="loss infra team ''''",names="SubnetId"}'
        values: 1x60
    promql_expr_test:
      - {eval_time: 42m, expr: *firing, exp_samples: [{labels: '{alertname="FleetdriftReplacementNeeded"}', value: 2}]}
    alert_rule_test:
      - eval_time: 42m
        alertname: FleetdriftReplacementNeeded
        exp_alerts:
          - exp_labels: {job: fleetdrift, severity: critical, url: "https://drift.example.com", account: "1", region: r, owner: infra, kind: drift, concern: loss, selection: "loss infra team orders", tag_team: orders}
            exp_annotations:
              summary: "infra in 1 r: 1 that the next apply destroys (drift): ImageId, KeyName"
              page: https://drift.example.com/findings?owner=infra&kind=drift&account=1&region=r&alert=loss+infra+team+orders
              runbook: https://drift.example.com/runbook#fleetdriftreplacementneeded
          - exp_labels: {job: fleetdrift, severity: critical, url: "https://drift.example.com", account: "1", region: r, owner: infra, kind: drift, concern: loss, selection: "loss infra team ''"}
            exp_annotations:
              summary: "infra in 1 r: 2 that the next apply destroys (drift): SubnetId"
              page: https://drift.example.com/findings?owner=infra&kind=drift&account=1&region=r&alert=loss+infra+team+%27%27
              runbook: https://drift.example.com/runbook#fleetdriftreplacementneeded

  - name: a missing resource alerts, holds while the daemon moves to a new address, and resolves
    interval: 1m
    input_series:
      - series: 'up{job="fleetdrift",instance="a:9753",pod="a"}'
        values: 1x29 stale
      - series: 'fleetdrift_pages_info{job="fleetdrift",instance="a:9753",pod="a",url="https://drift.example.com"}'
        values: 1x29 stale
      - series: 'fleetdrift_owner_concern_findings{job="fleetdrift",instance="a:9753",pod="a",account="1",region="r",owner="db",kind="missing",concern="loss",selection="loss db"}'
        values: 2x29 stale
      - series: 'fleetdrift_owner_concern_since_timestamp_seconds{job="fleetdrift",instance="a:9753",pod="a",account="1",region="r",owner="db",kind="missing",concern="loss",selection="loss db"}'
        values: 0x29 stale
      - series: 'up{job="fleetdrift",instance="b:9753",pod="b"}'
        values: _x33 1x60
      - series: 'fleetdrift_pages_info{job="fleetdrift",instance="b:9753",pod="b",url="https://drift.example.com"}'
        values: _x33 1x60
      - series: 'fleetdrift_owner_concern_findings{job="fleetdrift",instance="b:9753",pod="b",account="1",region="r",owner="db",kind="missing",concern="loss",selection="loss db"}'
        values: _x33 2x20 stale
      - series: 'fleetdrift_owner_concern_since_timestamp_seconds{job="fleetdrift",instance="b:9753",pod="b",account="1",region="r",owner="db",kind="missing",concern="loss",selection="loss db"}'
        values: _x33 0x20 stale
      - series: 'fleetdrift_owner_concern_info{job="fleetdrift",instance="b:9753",pod="b",account="1",region="r",kind="missing",selection="loss db",names="Instance/a, Instance/b"}'
        values: _x33 1x20 stale
    promql_expr_test:
      - {eval_time: 15m, expr: *firing, exp_samples: []}
      - {eval_time: 16m, expr: *firing, exp_samples: [{labels: '{alertname="FleetdriftResourceMissing"}', value: 1}]}
      - {eval_time: 32m, expr: *firing, exp_samples: [{labels: '{alertname="FleetdriftResourceMissing"}', value: 1}]}
      - {eval_time: 34m, expr: *firing, exp_samples: [{labels: '{alertname="FleetdriftResourceMissing"}', value: 1}]}
      - {eval_time: 1h, expr: *firing, exp_samples: []}
    alert_rule_test:
      - eval_time: 40m
        alertname: FleetdriftResourceMissing
        exp_alerts:
          - exp_labels: {job: fleetdrift, severity: critical, url: "https://drift.example.com", account: "1", region: r, owner: db, kind: missing, concern: loss, selection: "loss db"}
            exp_annotations:
              summary: "db in 1 r: 2 declared but gone: Instance/a, Instance/b"
              page: https://drift.example.com/findings?owner=db&kind=missing&account=1&region=r&alert=loss+db
              runbook: https://drift.example.com/runbook#fleetdriftresourcemissing

  - name: a second loss is a second alert, after its own wait, and neither ends the other
    interval: 1m
    input_series:
      - *up
      - *pages
      - series: 'fleetdrift_owner_concern_findings{job="fleetdrift",instance="a:9753",account="1",region="r",owner="db",kind="missing",concern="loss",selection="loss db 1970-01-01T00:00:00.000Z"}'
        values: 1x99 stale
      - series: 'fleetdrift_owner_concern_since_timestamp_seconds{job="fleetdrift",instance="a:9753",account="1",region="r",owner="db",kind="missing",concern="loss",selection="loss db 1970-01-01T00:00:00.000Z"}'
        values: 0x99 stale
      - series: 'fleetdrift_owner_concern_info{job="fleetdrift",instance="a:9753",account="1",region="r",kind="missing",selection="loss db 1970-01-01T00:00:00.000Z",names="Instance/a"}'
        values: 1x99 stale
      - series: 'fleetdrift_owner_concern_findings{job="fleetdrift",instance="a:9753",account="1",region="r",owner="db",kind="missing",concern="loss",selection="loss db 1970-01-01T01:00:00.000Z"}'
        values: _x60 1x70
      - series: 'fleetdrift_owner_concern_since_timestamp_seconds{job="fleetdrift",instance="a:9753",account="1",region="r",owner="db",kind="missing",concern="loss",selection="loss db 1970-01-01T01:00:00.000Z"}'
        values: _x60 3600x70
      - series: 'fleetdrift_owner_concern_info{job="fleetdrift",instance="a:9753",account="1",region="r",kind="missing",selection="loss db 1970-01-01T01:00:00.000Z",names="Instance/b"}'
        values: _x60 1x70
    promql_expr_test:
      - {eval_time: 16m, expr: *firing, exp_samples: [{labels: '{alertname="FleetdriftResourceMissing"}', value: 1}]}
      - {eval_time: 75m, expr: *firing, exp_samples: [{labels: '{alertname="FleetdriftResourceMissing"}', value: 1}]}
      - {eval_time: 76m, expr: *firing, exp_samples: [{labels: '{alertname="FleetdriftResourceMissing"}', value: 2}]}
      - {eval_time: 99m, expr: *firing, exp_samples: [{labels: '{alertname="FleetdriftResourceMissing"}', value: 2}]}
      - {eval_time: 2h, expr: *firing, exp_samples: [{labels: '{alertname="FleetdriftResourceMissing"}', value: 1}]}
    alert_rule_test:
      - eval_time: 80m
        alertname: FleetdriftResourceMissing
        exp_alerts:
          - exp_labels: {job: fleetdrift, severity: critical, url: "https://drift.example.com", account: "1", region: r, owner: db, kind: missing, concern: loss, selection: "loss db 1970-01-01T00:00:00.000Z"}
            exp_annotations:
              summary: "db in 1 r: 1 declared but gone: Instance/a"
              page: https://drift.example.com/findings?owner=db&kind=missing&account=1&region=r&alert=loss+db+1970-01-01T00%3A00%3A00.000Z
              runbook: https://drift.example.com/runbook#fleetdriftresourcemissing
          - exp_labels: {job: fleetdrift, severity: critical, url: "https://drift.example.com", account: "1", region: r, owner: db, kind: missing, concern: loss, selection: "loss db 1970-01-01T01:00:00.000Z"}
            exp_annotations:
              summary: "db in 1 r: 1 declared but gone: Instance/b"
              page: https://drift.example.com/findings?owner=db&kind=missing&account=1&region=r&alert=loss+db+1970-01-01T01%3A00%3A00.000Z
              runbook: https://drift.example.com/runbook#fleetdriftresourcemissing

  - name: a group that cannot launch is critical
    interval: 1m
    input_series:
      - *up
      - *pages
      - series: 'fleetdrift_owner_concern_findings{job="fleetdrift",instance="a:9753",account="1",region="r",owner="web",kind="cannot_launch",concern="loss",selection="loss web"}'
        values: 1x1500
      - series: 'fleetdrift_owner_concern_since_timestamp_seconds{job="fleetdrift",instance="a:9753",account="1",region="r",owner="web",kind="cannot_launch",concern="loss",selection="loss web"}'
        values: 0x1500
      - series: 'fleetdrift_owner_concern_info{job="fleetdrift",instance="a:9753",account="1",region="r",kind="cannot_launch",selection="loss web",names="ImageId"}'
        values: 1x1500
    promql_expr_test:
      - {eval_time: 15m, expr: *firing, exp_samples: []}
      - {eval_time: 25h, expr: *firing, exp_samples: [{labels: '{alertname="FleetdriftCannotLaunch"}', value: 1}]}
    alert_rule_test:
      - eval_time: 16m
        alertname: FleetdriftCannotLaunch
        exp_alerts:
          - exp_labels: {job: fleetdrift, severity: critical, url: "https://drift.example.com", account: "1", region: r, owner: web, kind: cannot_launch, concern: loss, selection: "loss web"}
            exp_annotations:
              summary: "web in 1 r: 1 cannot launch: ImageId"
              page: https://drift.example.com/findings?owner=web&kind=cannot_launch&account=1&region=r&alert=loss+web
              runbook: https://drift.example.com/runbook#fleetdriftcannotlaunch

  - name: a retirement pages only if the instance will be lost, also where nothing owns it
    interval: 1m
    input_series:
      - *up
      - *pages
      - series: 'fleetdrift_owner_concern_findings{job="fleetdrift",instance="a:9753",account="1",region="r",kind="retiring",concern="other",selection="other ''''"}'
        values: 2x1500
      - series: 'fleetdrift_owner_concern_since_timestamp_seconds{job="fleetdrift",instance="a:9753",account="1",region="r",kind="retiring",concern="other",selection="other ''''"}'
        values: 0x1500
      - series: 'fleetdrift_owner_concern_info{job="fleetdrift",instance="a:9753",account="1",region="r",kind="retiring",selection="other ''''",names="i-a, i-b"}'
        values: 1x1500
      - series: 'fleetdrift_owner_concern_findings{job="fleetdrift",instance="a:9753",account="1",region="r",kind="retiring",concern="loss",selection="loss ''''"}'
        values: 1x1500
      - series: 'fleetdrift_owner_concern_since_timestamp_seconds{job="fleetdrift",instance="a:9753",account="1",region="r",kind="retiring",concern="loss",selection="loss ''''"}'
        values: 0x1500
      - series: 'fleetdrift_owner_concern_info{job="fleetdrift",instance="a:9753",account="1",region="r",kind="retiring",selection="loss ''''",names="i-c"}'
        values: 1x1500
    promql_expr_test:
      - {eval_time: 30m, expr: *firing, exp_samples: []}
      - {eval_time: 25h, expr: *firing, exp_samples: [{labels: '{alertname="FleetdriftInstanceRetiring"}', value: 2}]}
    alert_rule_test:
      - eval_time: 31m
        alertname: FleetdriftInstanceRetiring
        exp_alerts:
          - exp_labels: {job: fleetdrift, severity: warning, url: "https://drift.example.com", account: "1", region: r, kind: retiring, concern: other, selection: "other ''"}
            exp_annotations:
              summary: "No owner in 1 r: 2 retiring: i-a, i-b"
              page: https://drift.example.com/findings?owner=&kind=retiring&account=1&region=r&alert=other+%27%27
              runbook: https://drift.example.com/runbook#fleetdriftinstanceretiring
          - exp_labels: {job: fleetdrift, severity: critical, url: "https://drift.example.com", account: "1", region: r, kind: retiring, concern: loss, selection: "loss ''"}
            exp_annotations:
              summary: "No owner in 1 r: 1 retiring: i-c"
              page: https://drift.example.com/findings?owner=&kind=retiring&account=1&region=r&alert=loss+%27%27
              runbook: https://drift.example.com/runbook#fleetdriftinstanceretiring

  - name: old images wake no one, though they need a replacement
    interval: 1m
    input_series:
      - *up
      - *pages
      - series: 'fleetdrift_owner_concern_findings{job="fleetdrift",instance="a:9753",account="1",region="r",owner="web",kind="old_image",concern="other",selection="other web"}'
        values: 40x1500
      - series: 'fleetdrift_owner_concern_since_timestamp_seconds{job="fleetdrift",instance="a:9753",account="1",region="r",owner="web",kind="old_image",concern="other",selection="other web"}'
        values: 0x1500
      - series: 'fleetdrift_owner_concern_info{job="fleetdrift",instance="a:9753",account="1",region="r",kind="old_image",selection="other web",names="i-a, i-b, i-c and 37 more"}'
        values: 1x1500
    promql_expr_test:
      - {eval_time: 24h, expr: *firing, exp_samples: []}
      - {eval_time: 25h, expr: *firing, exp_samples: [{labels: '{alertname="FleetdriftOldImage"}', value: 1}]}
    alert_rule_test:
      - eval_time: 24h1m
        alertname: FleetdriftOldImage
        exp_alerts:
          - exp_labels: {job: fleetdrift, severity: warning, url: "https://drift.example.com", account: "1", region: r, owner: web, kind: old_image, concern: other, selection: "other web"}
            exp_annotations:
              summary: "web in 1 r: 40 on an old image: i-a, i-b, i-c and 37 more"
              page: https://drift.example.com/findings?owner=web&kind=old_image&account=1&region=r&alert=other+web
              runbook: https://drift.example.com/runbook#fleetdriftoldimage

  - name: a rollout warns only while it is in trouble
    interval: 1m
    input_series:
      - *up
      - *pages
      - series: 'fleetdrift_rollout_failed{job="fleetdrift",instance="a:9753",account="1",region="r",owner="web",tag_team="orders"}'
        values: 0x10 1x10 0x20
    promql_expr_test:
      - {eval_time: 10m, expr: *firing, exp_samples: []}
      - {eval_time: 35m, expr: *firing, exp_samples: []}
    alert_rule_test:
      - eval_time: 15m
        alertname: FleetdriftRolloutFailed
        exp_alerts:
          - exp_labels: {job: fleetdrift, severity: warning, url: "https://drift.example.com", account: "1", region: r, owner: web, tag_team: orders}
            exp_annotations:
              summary: "web in 1 r: its rollout failed, stalled or was rolled back"
              page: https://drift.example.com/
              runbook: https://drift.example.com/runbook#fleetdriftrolloutfailed

  - name: a stricter specification is one alert for all of a team's owners
    interval: 1m
    input_series:
      - *up
      - *pages
      - series: 'fleetdrift_owner_breaking_spec_changes{job="fleetdrift",instance="a:9753",account="1",region="r",owner="web",tag_team="orders"}'
        values: _x10 2x10 stale
      - series: 'fleetdrift_owner_breaking_spec_changes{job="fleetdrift",instance="a:9753",account="1",region="r",owner="db",tag_team="orders"}'
        values: _x10 3x10 stale
    promql_expr_test:
      - {eval_time: 9m, expr: *firing, exp_samples: []}
      - {eval_time: 10m, expr: *firing, exp_samples: [{labels: '{alertname="FleetdriftSpecificationStricter"}', value: 1}]}
      - {eval_time: 30m, expr: *firing, exp_samples: []}
    alert_rule_test:
      - eval_time: 10m
        alertname: FleetdriftSpecificationStricter
        exp_alerts:
          - exp_labels: {job: fleetdrift, severity: warning, url: "https://drift.example.com", tag_team: orders}
            exp_annotations:
              summary: "A stricter specification touches 5 of the declarations"
              page: https://drift.example.com/specs
              runbook: https://drift.example.com/runbook#fleetdriftspecificationstricter

  - name: one failed scan is no alert, and scans that keep failing are one
    interval: 1m
    input_series:
      - *up
      - *pages
      - series: 'fleetdrift_scan_success{job="fleetdrift",instance="a:9753",account="1",region="r"}'
        values: 0x4 1x24 0x150
      - series: 'fleetdrift_scan_last_success_timestamp_seconds{job="fleetdrift",instance="a:9753",account="1",region="r"}'
        values: 0x4 300+60x24 1740x150
    promql_expr_test:
      - {eval_time: 4m, expr: *firing, exp_samples: []}
      - {eval_time: 44m, expr: *firing, exp_samples: []}
      - {eval_time: 45m, expr: *firing, exp_samples: [{labels: '{alertname="FleetdriftScanFailing"}', value: 1}]}
      - {eval_time: 3h, expr: *firing, exp_samples: [{labels: '{alertname="FleetdriftScanFailing"}', value: 1}]}
    alert_rule_test:
      - eval_time: 1h
        alertname: FleetdriftScanFailing
        exp_alerts:
          - exp_labels: {job: fleetdrift, severity: warning, url: "https://drift.example.com", account: "1", region: r}
            exp_annotations:
              summary: "Scans of 1 r are failing"
              page: https://drift.example.com/
              runbook: https://drift.example.com/runbook#fleetdriftscanfailing

  - name: scans that stop without failing are stale
    interval: 1m
    input_series:
      - *up
      - *pages
      - series: 'fleetdrift_scan_success{job="fleetdrift",instance="a:9753",account="1",region="r"}'
        values: 1x180
      - series: 'fleetdrift_scan_last_success_timestamp_seconds{job="fleetdrift",instance="a:9753",account="1",region="r"}'
        values: 0x149 9000x30
    promql_expr_test:
      - {eval_time: 75m, expr: *firing, exp_samples: []}
      - {eval_time: 76m, expr: *firing, exp_samples: [{labels: '{alertname="FleetdriftScanStale"}', value: 1}]}
      - {eval_time: 150m, expr: *firing, exp_samples: []}
    alert_rule_test:
      - eval_time: 2h
        alertname: FleetdriftScanStale
        exp_alerts:
          - exp_labels: {job: fleetdrift, severity: warning, url: "https://drift.example.com", account: "1", region: r}
            exp_annotations:
              summary: "1 r was last scanned 2h 0m 0s ago"
              page: https://drift.example.com/
              runbook: https://drift.example.com/runbook#fleetdriftscanstale

  - name: a source alerts when it stays unreadable
    interval: 1m
    input_series:
      - *up
      - *pages
      - series: 'fleetdrift_source_success{job="fleetdrift",instance="a:9753",source="infra"}'
        values: 0x60
      - series: 'fleetdrift_source_success{job="fleetdrift",instance="a:9753",source="blip"}'
        values: 0x9 1x50
      - series: 'fleetdrift_scan_success{job="fleetdrift",instance="a:9753",provider="aws",account="1",region="r"}'
        values: 0x60
      - series: 'fleetdrift_scope_success{job="fleetdrift",instance="a:9753",provider="aws",account="1",region="r"}'
        values: 1x60
    promql_expr_test:
      - {eval_time: 14m, expr: *firing, exp_samples: []}
      - {eval_time: 15m, expr: *firing, exp_samples: [{labels: '{alertname="FleetdriftSourceUnreadable"}', value: 1}]}
    alert_rule_test:
      - eval_time: 15m
        alertname: FleetdriftSourceUnreadable
        exp_alerts:
          - exp_labels: {job: fleetdrift, severity: warning, url: "https://drift.example.com", source: infra}
            exp_annotations:
              summary: "The source infra cannot be read"
              page: https://drift.example.com/
              runbook: https://drift.example.com/runbook#fleetdriftsourceunreadable

  - name: a daemon that is down, and then no target at all, links to the last URL that it gave
    interval: 1m
    input_series:
      - series: 'up{job="fleetdrift",instance="a:9753"}'
        values: 1x9 0x50 stale
      - series: 'fleetdrift_pages_info{job="fleetdrift",instance="a:9753",url="https://drift.example.com"}'
        values: 1x9 stale
    promql_expr_test:
      - {eval_time: 19m, expr: *firing, exp_samples: []}
      - {eval_time: 20m, expr: *firing, exp_samples: [{labels: '{alertname="FleetdriftDown"}', value: 1}]}
    alert_rule_test:
      - eval_time: 1h
        alertname: FleetdriftDown
        exp_alerts:
          - exp_labels: {job: fleetdrift, severity: warning, instance: "a:9753"}
            exp_annotations:
              summary: "fleetdrift cannot be scraped at a:9753"
              description: &down >-
                No finding can alert until it is back. Check that `fleetdrift serve` runs, read the end of its log,
                and look at Prometheus's list of targets.
              page: https://drift.example.com/
              runbook: https://drift.example.com/runbook#fleetdriftdown
      - eval_time: 2h
        alertname: FleetdriftDown
        exp_alerts:
          - exp_labels: {job: fleetdrift, severity: warning}
            exp_annotations:
              summary: "fleetdrift cannot be scraped"
              description: *down
              page: https://drift.example.com/
              runbook: https://drift.example.com/runbook#fleetdriftdown

  - name: a database that fills or is taken away, and a clock that is behind and later ahead
    interval: 1m
    input_series:
      - *up
      - *pages
      - series: 'fleetdrift_database_nearly_full{job="fleetdrift",instance="a:9753"}'
        values: 0x10 1x30 0x260
      - series: 'fleetdrift_database_rescues_total{job="fleetdrift",instance="a:9753"}'
        values: 0x60 1x240
      - series: 'fleetdrift_database_in_place{job="fleetdrift",instance="a:9753"}'
        values: 1x140 0x10 1x150
      - series: 'fleetdrift_clock_behind{job="fleetdrift",instance="a:9753"}'
        values: 0x170 1x30 0x100
      - series: 'fleetdrift_scan_last_success_timestamp_seconds{job="fleetdrift",instance="a:9753"}'
        values: _x250 31536000x50
    promql_expr_test:
      - {eval_time: 20m, expr: *firing, exp_samples: []}
      - {eval_time: 130m, expr: *firing, exp_samples: []}
      - {eval_time: 230m, expr: *firing, exp_samples: []}
    alert_rule_test:
      - eval_time: 30m
        alertname: FleetdriftDatabaseNearlyFull
        exp_alerts:
          - exp_labels: {job: fleetdrift, severity: warning, url: "https://drift.example.com"}
            exp_annotations:
              summary: "fleetdrift's database is near its limit, or its disk is nearly full"
              page: https://drift.example.com/
              runbook: https://drift.example.com/runbook#fleetdriftdatabasenearlyfull
      - eval_time: 65m
        alertname: FleetdriftDatabaseTakenAway
        exp_alerts:
          - exp_labels: {job: fleetdrift, severity: warning, url: "https://drift.example.com"}
            exp_annotations:
              summary: "fleetdrift's database was deleted or replaced while in use"
              page: https://drift.example.com/
              runbook: https://drift.example.com/runbook#fleetdriftdatabasetakenaway
      - eval_time: 145m
        alertname: FleetdriftDatabaseTakenAway
        exp_alerts:
          - exp_labels: {job: fleetdrift, severity: warning, url: "https://drift.example.com"}
            exp_annotations:
              summary: "fleetdrift's database was deleted or replaced while in use"
              page: https://drift.example.com/
              runbook: https://drift.example.com/runbook#fleetdriftdatabasetakenaway
      - eval_time: 190m
        alertname: FleetdriftClockWrong
        exp_alerts:
          - exp_labels: {job: fleetdrift, severity: warning, url: "https://drift.example.com"}
            exp_annotations:
              summary: "fleetdrift's clock is wrong"
              page: https://drift.example.com/
              runbook: https://drift.example.com/runbook#fleetdriftclockwrong
      - eval_time: 270m
        alertname: FleetdriftClockWrong
        exp_alerts:
          - exp_labels: {job: fleetdrift, severity: warning, url: "https://drift.example.com"}
            exp_annotations:
              summary: "fleetdrift's clock is wrong"
              page: https://drift.example.com/
              runbook: https://drift.example.com/runbook#fleetdriftclockwrong

  - name: a daemon that was never up links to its own address, not to another daemon
    interval: 1m
    input_series:
      - *up
      - *pages
      - series: 'up{job="fleetdrift",instance="b:9753"}'
        values: 0x20
    promql_expr_test:
      - {eval_time: 10m, expr: *firing, exp_samples: [{labels: '{alertname="FleetdriftDown"}', value: 1}]}
    alert_rule_test:
      - eval_time: 10m
        alertname: FleetdriftDown
        exp_alerts:
          - exp_labels: {job: fleetdrift, severity: warning, instance: "b:9753"}
            exp_annotations:
              summary: "fleetdrift cannot be scraped at b:9753"
              description: *down
              page: http://b:9753/
              runbook: http://b:9753/runbook#fleetdriftdown
