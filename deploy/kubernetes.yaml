# Two replicas on a PostgreSQL of yours. docs/hosting.md says how to make the image and the Secret.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: oplab
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: oplab}
  template:
    metadata:
      labels: {app.kubernetes.io/name: oplab}
    spec:
      terminationGracePeriodSeconds: 60 # A replica that stops waits out a short outage of the database.
      automountServiceAccountToken: false
      enableServiceLinks: false # They would start with OPLAB_, as its settings do.
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: oplab}
      containers:
        - name: oplab
          image: oplab
          envFrom:
            - secretRef: {name: oplab}
          env:
            - name: POD_IP
              valueFrom:
                fieldRef: {fieldPath: status.podIP}
            - {name: OPLAB_PEER_ADDR, value: "[$(POD_IP)]:8081"}
            - {name: OPLAB_METRICS_ADDR, value: ":9090"}
            - {name: OPLAB_LOG_FORMAT, value: json}
            - {name: OPLAB_MAX_LEARNERS, value: "1000"}
          ports:
            - {name: http, containerPort: 8080}
            - {name: peers, containerPort: 8081}
            - {name: metrics, containerPort: 9090}
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          lifecycle:
            preStop:
              sleep: {seconds: 5} # The Service stops sending requests meanwhile.
          resources:
            requests: {cpu: "1", memory: 4Gi}
            limits: {memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
---
apiVersion: v1
kind: Service
metadata:
  name: oplab
spec:
  selector: {app.kubernetes.io/name: oplab}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: oplab
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: oplab}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: oplab
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: oplab}
  ingress:
    - ports: [{port: http}]
    - ports: [{port: peers}]
      from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: oplab}
    - ports: [{port: metrics}]
      from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: monitoring}
