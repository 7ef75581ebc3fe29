# Alerts for `tenon serve`. Without the Prometheus Operator, what is under `spec` is a plain rule file.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: function-tenon
  namespace: crossplane-system
spec:
  groups:
    - name: tenon.latency
      rules:
        - alert: TenonSlowCalls
          expr: |
            histogram_quantile(0.99, sum by (job, kind, le) (rate(tenon_call_duration_seconds_bucket[5m]))) > 1
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: Calls for {{ $labels.kind }} are slow.
            description: >-
              The 99th percentile is {{ $value | humanizeDuration }}. If calls also wait in the queue, add
              replicas. If not, the templates of this kind do too much.
    - name: tenon.saturation
      rules:
        - alert: TenonCallsWait
          expr: |
            histogram_quantile(0.9, sum by (job, le) (rate(tenon_queue_wait_seconds_bucket[5m]))) > 0.25
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: Calls wait for a worker.
            description: One call in ten waits {{ $value | humanizeDuration }} or more. Add replicas or cores.
        - alert: TenonQueueFilling
          expr: |
            avg_over_time(tenon_queue_depth[5m]) / tenon_queue_capacity > 0.5
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: The queue of {{ $labels.instance }} is filling.
            description: It is {{ $value | humanizePercentage }} full. Add replicas or cores.
        - alert: TenonShedsLoad
          expr: |
            sum by (job, kind) (rate(tenon_call_failures_total{reason="overload"}[5m])) > 0
          for: 10m
          labels: {severity: critical}
          annotations:
            summary: A full queue refuses calls for {{ $labels.kind }}.
            description: Its XRs are reconciled late. Add replicas, or find the tenant with `--debug`.
    - name: tenon.errors
      rules:
        - alert: TenonCallsFail
          expr: |
            sum by (job) (rate(grpc_server_handled_total{job="function-tenon", grpc_code!="OK"}[5m]))
              / sum by (job) (rate(grpc_server_handled_total{job="function-tenon"}[5m])) > 0.05
          for: 10m
          labels: {severity: critical}
          annotations:
            summary: Calls end in gRPC errors.
            description: "{{ $value | humanizePercentage }} of calls get no response. The dashboard shows the codes."
        - alert: TenonStepsFail
          expr: |
            sum by (job, kind) (rate(tenon_call_failures_total{reason=~"fatal|limit"}[5m]))
              / sum by (job, kind) (rate(tenon_call_duration_seconds_count[5m])) > 0.1
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: Steps for {{ $labels.kind }} end in fatal results.
            description: "{{ $value | humanizePercentage }} of its calls fail. The XRs' Synced condition says why."
        - alert: TenonPanicked
          expr: |
            sum by (job) (increase(grpc_server_handled_total{job="function-tenon", grpc_code="Internal"}[15m])) > 0
          labels: {severity: warning}
          annotations:
            summary: A call ran into a bug in tenon.
            description: The log line `Panicked` says where. Other calls are not affected.
        - alert: TenonAbsent
          expr: |
            absent(tenon_cores)
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: No replica of tenon reports metrics.
            description: Either it is not scraped, or no XR that uses it can be reconciled.
