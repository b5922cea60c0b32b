apiVersion: v1
kind: Service
metadata:
  {{- include "fleetdrift.metadata" . | nindent 2 }}
spec:
  clusterIP: None
  # A shard whose first scan fails is not ready, and its pages and metrics say why.
  publishNotReadyAddresses: true
  selector:
    {{- include "fleetdrift.selector" . | nindent 4 }}
  ports:
    - {name: http, port: 9753, targetPort: http}
