# Valid manifests. A rule reaches the table of built-in kinds only through a field that is written here.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop
  labels: {app.kubernetes.io/name: shop}
  annotations: {example.org/owner: team-a}
  creationTimestamp: null
spec:
  replicas: 3
  revisionHistoryLimit: 5
  selector:
    matchLabels: {app: shop}
    matchExpressions: [{key: tier, operator: In, values: [web]}]
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 25%, maxUnavailable: 0}
  template:
    metadata:
      creationTimestamp: null
      labels: {app: shop, tier: web}
      annotations: {prometheus.io/scrape: "true"}
    spec:
      serviceAccountName: shop
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 45
      restartPolicy: Always
      dnsPolicy: ClusterFirst
      dnsConfig: {options: [{name: ndots, value: "2"}]}
      os: {name: linux}
      imagePullSecrets: [{name: registry}]
      hostAliases: [{ip: 192.0.2.1, hostnames: [legacy.example.org]}]
      readinessGates: [{conditionType: example.org/ready}]
      nodeSelector: {kubernetes.io/arch: arm64}
      tolerations: [{key: spot, operator: Equal, value: "yes", effect: NoSchedule}, {operator: Exists}]
      securityContext:
        runAsNonRoot: true
        fsGroup: 2000
        fsGroupChangePolicy: OnRootMismatch
        supplementalGroups: [3000]
        seccompProfile: {type: RuntimeDefault}
        appArmorProfile: {type: RuntimeDefault}
        sysctls: [{name: net.ipv4.tcp_syncookies, value: "1"}]
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [a, b]}]}]
          preferredDuringSchedulingIgnoredDuringExecution:
            - {weight: 10, preference: {matchExpressions: [{key: ssd, operator: Exists}]}}
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm: {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: shop}}}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: ScheduleAnyway
          nodeAffinityPolicy: Honor
          nodeTaintsPolicy: Ignore
          labelSelector: {matchLabels: {app: shop}}
      initContainers: [{name: migrate, image: example.org/shop:1, command: [migrate]}]
      containers:
        - name: shop
          image: example.org/shop:1
          imagePullPolicy: IfNotPresent
          terminationMessagePolicy: FallbackToLogsOnError
          args: [--port, "8080"]
          ports: [{name: http, containerPort: 8080, protocol: TCP}, {containerPort: 8080, protocol: UDP}]
          envFrom: [{configMapRef: {name: shop}}, {prefix: DB_, secretRef: {name: db, optional: true}}]
          env:
            - {name: MODE, value: live}
            - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            - {name: CPUS, valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: "1"}}}
            - {name: THEME, valueFrom: {configMapKeyRef: {name: shop, key: theme}}}
            - {name: PASSWORD, valueFrom: {secretKeyRef: {name: db, key: password}}}
          resources:
            requests: {cpu: 0.5, memory: 128Mi, ephemeral-storage: 1e9}
            limits: {cpu: 2, memory: 1.5Gi}
          resizePolicy: [{resourceName: cpu, restartPolicy: NotRequired}]
          readinessProbe:
            httpGet: {path: /ready, port: http, scheme: HTTPS, httpHeaders: [{name: Accept, value: "*/*"}]}
            periodSeconds: 5
          livenessProbe: {tcpSocket: {port: 8080}, failureThreshold: 3}
          startupProbe: {grpc: {port: 9090}}
          lifecycle: {postStart: {exec: {command: [warm]}}, preStop: {sleep: {seconds: 5}}}
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}, procMount: Default}
          volumeMounts: [{name: settings, mountPath: /etc/shop, readOnly: true, mountPropagation: None}]
          volumeDevices: [{name: disk, devicePath: /dev/xvda}]
      volumes:
        - {name: settings, configMap: {name: shop, defaultMode: 0440, items: [{key: theme, path: theme}]}}
        - {name: disk, persistentVolumeClaim: {claimName: disk}}
        - {name: other, persistentVolumeClaim: {claimName: other}}
        - {name: scratch, emptyDir: {medium: Memory, sizeLimit: 64Mi}}
        - {name: tls, secret: {secretName: tls}}
        - {name: logs, hostPath: {path: /var/log, type: Directory}}
        - {name: share, nfs: {server: nfs.example.org, path: /share}}
        - {name: vault, csi: {driver: secrets-store.csi.k8s.io, volumeAttributes: {class: vault}}}
        - name: identity
          projected:
            sources:
              - serviceAccountToken: {path: token, audience: sts, expirationSeconds: 3600}
              - downwardAPI: {items: [{path: labels, fieldRef: {fieldPath: metadata.labels}}]}
        - name: cache
          ephemeral:
            volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
status: {}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  serviceName: db
  podManagementPolicy: Parallel
  updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1}}
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec: {containers: [{name: db, image: example.org/db:1}]}
  volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 10Gi}}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent}
spec:
  updateStrategy: {type: OnDelete}
  selector: {matchLabels: {app: agent}}
  template:
    metadata: {labels: {app: agent}}
    spec:
      hostNetwork: true
      containers: [{name: agent, image: example.org/agent:1, securityContext: {privileged: true}}]
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: worker}
spec:
  selector: {matchLabels: {app: worker}}
  template:
    metadata: {labels: {app: worker}, ownerReferences: [{apiVersion: v1, kind: Node, name: a, uid: "1"}]}
    spec: {containers: [{name: worker, image: example.org/worker:1}]}
---
apiVersion: v1
kind: Pod
metadata:
  generateName: debug-
  finalizers: [example.org/keep]
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: worker, uid: "1234", controller: false}]
spec:
  restartPolicy: Never
  schedulingGates: [{name: example.org/quota}]
  containers: [{name: shell, image: example.org/shell:1, stdin: true, tty: true}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: import}
spec:
  completions: 4
  completionMode: Indexed
  podReplacementPolicy: Failed
  successPolicy: {rules: [{succeededCount: 2}]}
  podFailurePolicy:
    rules:
      - {action: FailJob, onExitCodes: {operator: In, values: [42]}}
      - {action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}
  template:
    spec: {restartPolicy: Never, containers: [{name: import, image: example.org/import:1}]}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: backup}
spec:
  schedule: 0 3 * * *
  concurrencyPolicy: Forbid
  suspend: false
  jobTemplate:
    spec:
      ttlSecondsAfterFinished: 600
      template:
        spec: {restartPolicy: OnFailure, containers: [{name: backup, image: example.org/backup:1}]}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: shop}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: shop}
  minReplicas: 2
  maxReplicas: 10
  behavior: {scaleDown: {selectPolicy: Min, policies: [{type: Percent, value: 10, periodSeconds: 60}]}}
  metrics:
    - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}}
    - {type: Pods, pods: {metric: {name: requests}, target: {type: AverageValue, averageValue: 1k}}}
    - {type: External, external: {metric: {name: queue}, target: {type: Value, value: 30}}}
---
apiVersion: autoscaling/v1
kind: HorizontalPodAutoscaler
metadata: {name: worker}
spec: {scaleTargetRef: {apiVersion: apps/v1, kind: ReplicaSet, name: worker}, maxReplicas: 4}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: shop}
spec: {minAvailable: 50%, unhealthyPodEvictionPolicy: AlwaysAllow, selector: {matchLabels: {app: shop}}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: shop.settings}
immutable: true
data: {theme: dark, empty: "", unset: null}
binaryData: {logo: iVBORw0KGgo=}
---
apiVersion: v1
kind: Secret
metadata: {name: db}
type: Opaque
data: {password: c2FtcGxl, empty: "", folded: "c2Ft\ncGxl\n"}
stringData: {user: shop}
---
apiVersion: v1
kind: Service
metadata: {name: shop}
spec:
  type: LoadBalancer
  selector: {app: shop}
  sessionAffinity: ClientIP
  externalTrafficPolicy: Local
  internalTrafficPolicy: Cluster
  ipFamilies: [IPv4]
  ipFamilyPolicy: SingleStack
  ports:
    - {name: http, port: 80, targetPort: http, protocol: TCP}
    - {name: quic, port: 80, targetPort: 8080, protocol: UDP}
    - {name: admin, port: 81}
---
apiVersion: v1
kind: Service
metadata: {name: legacy}
spec: {type: ExternalName, externalName: legacy.example.org, ports: [{name: http, port: 80}]}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: shop}
spec:
  ingressClassName: nginx
  tls: [{hosts: [shop.example.org], secretName: tls}]
  defaultBackend: {resource: {apiGroup: example.org, kind: Bucket, name: errors}}
  rules:
    - host: shop.example.org
      http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: shop, port: {number: 80}}}}]}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: shop}
spec:
  podSelector: {}
  policyTypes: [Ingress]
  ingress:
    - from: [{namespaceSelector: {matchLabels: {team: a}}}, {ipBlock: {cidr: 10.0.0.0/8, except: [10.1.0.0/16]}}]
      ports: [{protocol: TCP, port: 8080, endPort: 8090}]
  egress: [{}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: disk}
spec:
  accessModes: [ReadWriteOnce]
  volumeMode: Block
  storageClassName: ""
  resources: {requests: {storage: 5Gi}}
  dataSource: {apiGroup: snapshot.storage.k8s.io, kind: VolumeSnapshot, name: nightly}
