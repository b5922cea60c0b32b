{{- $name := include "fleetdrift.name" . }}
{{- $defaults := dict "securityContext" .Values.securityContext -}}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "fleetdrift.metadata" . | nindent 2 }}
spec:
  replicas: {{ int .Values.shards }}
  serviceName: {{ $name }}
  # A shard that cannot scan must not keep the others from starting.
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      {{- include "fleetdrift.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "fleetdrift.selector" . | nindent 8 }}
        {{- with .Values.podLabels }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      annotations:
        checksum/config: {{ sha256sum .Values.config | quote }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      serviceAccountName: {{ $name }}
      automountServiceAccountToken: {{ .Values.rbac.create }}
      enableServiceLinks: false
      securityContext: {{ toJson .Values.podSecurityContext }}
      {{- with pick .Values "imagePullSecrets" "nodeSelector" "tolerations" "affinity" }}
      {{- toYaml . | nindent 6 }}
      {{- end }}
      {{- with .Values.extraInitContainers }}
      initContainers:
        {{- range . }}
        - {{ hasKey . "securityContext" | ternary . (merge (dict) . $defaults) | toJson }}
        {{- end }}
      {{- end }}
      containers:
        - name: fleetdrift
          image: {{ required "set `image` to one that you built from the Dockerfile" .Values.image | quote }}
          args: [serve]
          # Variables rather than flags, so that a command run with `kubectl exec` finds the same files.
          env:
            - name: POD_INDEX
              valueFrom:
                fieldRef:
                  fieldPath: metadata.labels['apps.kubernetes.io/pod-index']
            - {name: FLEETDRIFT_SHARD, value: "$(POD_INDEX)/{{ int .Values.shards }}"}
            - {name: FLEETDRIFT_CONFIG, value: "/etc/fleetdrift/shard-$(POD_INDEX).toml"}
            - {name: FLEETDRIFT_DB, value: /data/fleetdrift.db}
            - {name: FLEETDRIFT_LISTEN, value: "0.0.0.0:9753"}
            {{- if .Values.token.secret }}
            - name: FLEETDRIFT_TOKEN
              valueFrom:
                secretKeyRef: {name: {{ quote .Values.token.secret }}, key: {{ quote .Values.token.key }}}
            {{- end }}
            {{- with .Values.env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          envFrom: {{ toJson .Values.envFrom }}
          ports:
            - {name: http, containerPort: 9753}
          # It listens only once the database is migrated and read.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 5
            failureThreshold: 120
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 10
          resources: {{ toJson .Values.resources }}
          securityContext: {{ toJson .Values.securityContext }}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: config, mountPath: /etc/fleetdrift, readOnly: true}
            - {name: tmp, mountPath: /tmp}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
        {{- range .Values.extraContainers }}
        - {{ hasKey . "securityContext" | ternary . (merge (dict) . $defaults) | toJson }}
        {{- end }}
      volumes:
        - {name: config, configMap: {name: {{ $name }}}}
        # For SQLite's temporary files.
        - {name: tmp, emptyDir: {}}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
  volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.storage.className }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: {storage: {{ quote .Values.storage.size }}}
