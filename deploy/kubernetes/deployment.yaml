apiVersion: apps/v1
kind: Deployment
metadata:
  name: eggladder
spec:
  # The autoscaler owns the number of replicas.
  strategy:
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  template:
    metadata:
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9464"
    spec:
      # More than the drain delay and the grace period together.
      terminationGracePeriodSeconds: 30
      automountServiceAccountToken: false
      # Service links would add EGGLADDER_* variables that are not ours.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: eggladder
      containers:
        - name: eggladder
          image: eggladder
          args:
            - serve
            - --listen=0.0.0.0:50051
            - --metrics-listen=0.0.0.0:9464
            - --log-format=json
            - --threads=2
            - --drain-delay=5
            - --shutdown-grace=20
            - --max-connection-age=300
          ports:
            - name: grpc
              containerPort: 50051
            - name: metrics
              containerPort: 9464
          # Kubernetes's own gRPC probe cannot speak TLS. These work with it or without.
          readinessProbe:
            httpGet:
              path: /readyz
              port: metrics
            periodSeconds: 2
            failureThreshold: 2
          livenessProbe:
            httpGet:
              path: /livez
              port: metrics
            periodSeconds: 10
            timeoutSeconds: 5
          # No CPU limit: throttling would stall cheap calls too, and --threads bounds heavy work.
          resources:
            requests:
              cpu: "1"
              memory: 512Mi
            limits:
              memory: 512Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
