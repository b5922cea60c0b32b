# fleetdrift's alerts, for Prometheus 2.42 or later. docs/alerts.md has a runbook for each.
#
# Findings alert by owner, by the tags of `metrics.tag_labels`, and by age. The age comes from fleetdrift's database, so
# no restart resets it, and `keep_firing_for` carries an alert over a few missed scrapes. Only `severity: critical` is
# meant to wake anyone, and only `concern="loss"` has it. No alert gives way to another. The `selection` of a loss
# ends in the time at which it was found, so that a later loss is another alert.
groups:
  - name: fleetdrift-findings
    rules:
      # These add `url`, for links, and drop the labels that change when the daemon moves, so that an alert outlives
      # its address. If your targets have other such labels, add them to each `without (instance, …)` in this file.
      - record: owner:fleetdrift_findings:max
        expr: |
          max without (instance, pod, node, controller_revision_hash) (
            fleetdrift_owner_concern_findings * on (job, instance) group_left (url) fleetdrift_pages_info
          )
      - record: owner:fleetdrift_finding_age_seconds:max
        expr: |
          max without (instance, pod, node, controller_revision_hash) (
            (time() - fleetdrift_owner_concern_since_timestamp_seconds)
            * on (job, instance) group_left (url) fleetdrift_pages_info
          )

      # Set the first age above your slowest apply, and the second above your slowest rollout.
      - record: owner:fleetdrift_overdue_replacements:max
        expr: |
          owner:fleetdrift_findings:max{concern=~"loss|replacement"} and (
            owner:fleetdrift_finding_age_seconds:max{kind="drift"} > 30 * 60
            or owner:fleetdrift_finding_age_seconds:max{kind="outdated"} > 6 * 3600
          )

      - alert: FleetdriftReplacementNeeded
        expr: owner:fleetdrift_overdue_replacements:max
        keep_firing_for: 5m
        labels:
          severity: &by_concern '{{ if eq $labels.concern "loss" }}critical{{ else }}warning{{ end }}'
        annotations:
          # The names are looked up, since a label that changed with them would end the alert and begin another.
          summary: &summary |-
            {{ or $labels.owner "No owner" }} in {{ $labels.account }} {{ $labels.region }}: {{ $value }}
            {{- if eq $labels.kind "missing" }} declared but gone
            {{- else if eq $labels.kind "cannot_launch" }} cannot launch
            {{- else if eq $labels.kind "retiring" }} retiring
            {{- else if eq $labels.kind "old_image" }} on an old image
            {{- else if eq $labels.concern "loss" }} that the next apply destroys ({{ $labels.kind }})
            {{- else if eq $labels.concern "replacement" }} to replace ({{ $labels.kind }})
            {{- else if eq $labels.kind "drift" }} still drifted
            {{- else }} still outdated
            {{- end }}
            {{- with printf "fleetdrift_owner_concern_info{account=%q, region=%q, kind=%q, selection=%q}"
              $labels.account $labels.region $labels.kind $labels.selection | query }}: {{ first . | label "names" }}
            {{- end }}
          page: &findings "{{ $labels.url }}/findings?\
            owner={{ urlquery $labels.owner }}&kind={{ $labels.kind }}\
            &account={{ urlquery $labels.account }}&region={{ urlquery $labels.region }}\
            &alert={{ urlquery $labels.selection }}"
          runbook: "{{ $labels.url }}/runbook#fleetdriftreplacementneeded"

      - alert: FleetdriftResourceMissing
        expr: |
          owner:fleetdrift_findings:max{kind="missing"}
          and owner:fleetdrift_finding_age_seconds:max > 15 * 60
        keep_firing_for: 5m
        labels: {severity: critical}
        annotations:
          summary: *summary
          page: *findings
          runbook: "{{ $labels.url }}/runbook#fleetdriftresourcemissing"

      - alert: FleetdriftCannotLaunch
        expr: |
          owner:fleetdrift_findings:max{kind="cannot_launch"}
          and owner:fleetdrift_finding_age_seconds:max > 15 * 60
        keep_firing_for: 5m
        labels: {severity: critical}
        annotations:
          summary: *summary
          page: *findings
          runbook: "{{ $labels.url }}/runbook#fleetdriftcannotlaunch"

      # AWS sets the date, so this waits only long enough for a group or a controller to replace the instance.
      - alert: FleetdriftInstanceRetiring
        expr: |
          owner:fleetdrift_findings:max{kind="retiring"}
          and owner:fleetdrift_finding_age_seconds:max > 30 * 60
        keep_firing_for: 5m
        labels: {severity: *by_concern}
        annotations:
          summary: *summary
          page: *findings
          runbook: "{{ $labels.url }}/runbook#fleetdriftinstanceretiring"

      - alert: FleetdriftOldImage
        expr: |
          owner:fleetdrift_findings:max{kind="old_image"}
          and owner:fleetdrift_finding_age_seconds:max > 24 * 3600
        keep_firing_for: 5m
        labels: {severity: warning}
        annotations:
          summary: *summary
          page: *findings
          runbook: "{{ $labels.url }}/runbook#fleetdriftoldimage"

      - alert: FleetdriftRolloutFailed
        expr: |
          max without (instance, pod, node, controller_revision_hash) (
            fleetdrift_rollout_failed * on (job, instance) group_left (url) fleetdrift_pages_info
          ) == 1
        keep_firing_for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.owner }} in {{ $labels.account }} {{ $labels.region }}: its rollout failed, stalled or was rolled back"
          page: "{{ $labels.url }}/"
          runbook: "{{ $labels.url }}/runbook#fleetdriftrolloutfailed"

      - alert: FleetdriftLastingDrift
        expr: |
          owner:fleetdrift_findings:max{kind="drift", concern="other"}
          and owner:fleetdrift_finding_age_seconds:max > 24 * 3600
        keep_firing_for: 5m
        labels: {severity: warning}
        annotations:
          summary: *summary
          page: *findings
          runbook: "{{ $labels.url }}/runbook#fleetdriftlastingdrift"

      - alert: FleetdriftLastingOutdated
        expr: |
          owner:fleetdrift_findings:max{kind="outdated", concern="other"}
          and owner:fleetdrift_finding_age_seconds:max > 72 * 3600
        keep_firing_for: 5m
        labels: {severity: warning}
        annotations:
          summary: *summary
          page: *findings
          runbook: "{{ $labels.url }}/runbook#fleetdriftlastingoutdated"

      # A specification changes for every owner at once, so this is one alert for all that have the same tags.
      - alert: FleetdriftSpecificationStricter
        expr: |
          sum without (provider, account, region, owner) (
            max without (instance, pod, node, controller_revision_hash) (
              fleetdrift_owner_breaking_spec_changes * on (job, instance) group_left (url) fleetdrift_pages_info
            )
          ) > 0
        keep_firing_for: 5m
        labels: {severity: warning}
        annotations:
          summary: "A stricter specification touches {{ $value }} of the declarations"
          page: "{{ $labels.url }}/specs"
          runbook: "{{ $labels.url }}/runbook#fleetdriftspecificationstricter"

  - name: fleetdrift-health
    rules:
      # A source that fails leaves every scope in doubt, and is one alert of its own, not one for each scope.
      - alert: FleetdriftScanFailing
        expr: |
          max by (job, url, provider, account, region) (
            (fleetdrift_scope_success or fleetdrift_scan_success)
            * on (job, instance) group_left (url) fleetdrift_pages_info
          ) == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Scans of {{ $labels.account }} {{ $labels.region }} are failing"
          page: "{{ $labels.url }}/"
          runbook: "{{ $labels.url }}/runbook#fleetdriftscanfailing"

      # Set the age above twice the time between scans. `for` lets a daemon that was stopped catch up.
      - alert: FleetdriftScanStale
        expr: |
          min by (job, url, provider, account, region) (
            (
              time() - fleetdrift_scan_last_success_timestamp_seconds
              and (fleetdrift_scope_success or fleetdrift_scan_success) == 1
            )
            * on (job, instance) group_left (url) fleetdrift_pages_info
          ) > 3600
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.account }} {{ $labels.region }} was last scanned {{ humanizeDuration $value }} ago"
          page: "{{ $labels.url }}/"
          runbook: "{{ $labels.url }}/runbook#fleetdriftscanstale"

      - alert: FleetdriftSourceUnreadable
        expr: |
          max by (job, url, source) (
            fleetdrift_source_success * on (job, instance) group_left (url) fleetdrift_pages_info
          ) == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The source {{ $labels.source }} cannot be read"
          page: "{{ $labels.url }}/"
          runbook: "{{ $labels.url }}/runbook#fleetdriftsourceunreadable"

      - alert: FleetdriftDatabaseNearlyFull
        expr: |
          max by (job, url) (
            (fleetdrift_database_nearly_full == 1)
            * on (job, instance) group_left (url) fleetdrift_pages_info
          )
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "fleetdrift's database is near its limit, or its disk is nearly full"
          page: "{{ $labels.url }}/"
          runbook: "{{ $labels.url }}/runbook#fleetdriftdatabasenearlyfull"

      - alert: FleetdriftDatabaseTakenAway
        expr: |
          max by (job, url) (
            (fleetdrift_database_in_place == 0 or increase(fleetdrift_database_rescues_total[1h]) > 0)
            * on (job, instance) group_left (url) fleetdrift_pages_info
          )
        labels: {severity: warning}
        annotations:
          summary: "fleetdrift's database was deleted or replaced while in use"
          page: "{{ $labels.url }}/"
          runbook: "{{ $labels.url }}/runbook#fleetdriftdatabasetakenaway"

      - alert: FleetdriftClockWrong
        expr: |
          max by (job, url) (
            (fleetdrift_clock_behind == 1 or fleetdrift_scan_last_success_timestamp_seconds - time() > 600)
            * on (job, instance) group_left (url) fleetdrift_pages_info
          )
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "fleetdrift's clock is wrong"
          page: "{{ $labels.url }}/"
          runbook: "{{ $labels.url }}/runbook#fleetdriftclockwrong"

      # A daemon that is down exports no URL, so the links use the last one seen, else the target's address.
      # They may well not open, which is why the description says what to do.
      - alert: FleetdriftDown
        expr: up{job="fleetdrift"} == 0 or absent(up{job="fleetdrift"})
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "fleetdrift cannot be scraped{{ with $labels.instance }} at {{ . }}{{ end }}"
          description: >-
            No finding can alert until it is back. Check that `fleetdrift serve` runs, read the end of its log, and
            look at Prometheus's list of targets.
          page: |-
            {{ $target := "" }}{{ with $labels.instance }}{{ $target = printf "instance=%q" . }}{{ end -}}
            {{ with printf "last_over_time(fleetdrift_pages_info{%s}[1d])" $target | query -}}
            {{ first . | label "url" }}{{ else }}http://{{ or $labels.instance "127.0.0.1:9753" }}{{ end }}/
          runbook: |-
            {{ $target := "" }}{{ with $labels.instance }}{{ $target = printf "instance=%q" . }}{{ end -}}
            {{ with printf "last_over_time(fleetdrift_pages_info{%s}[1d])" $target | query -}}
            {{ first . | label "url" }}{{ else }}http://{{ or $labels.instance "127.0.0.1:9753" }}{{ end }}/runbook#fleetdriftdown
