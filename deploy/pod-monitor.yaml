# Has the Prometheus Operator scrape every replica, under the job name that the alerts and the dashboard expect.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: function-tenon
  namespace: crossplane-system
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      app.kubernetes.io/name: function-tenon
  podMetricsEndpoints:
    - port: metrics
