apiVersion: v1
kind: Service
metadata:
  name: daskmux-scheduler
spec:
  selector:
    app.kubernetes.io/name: daskmux-scheduler
  ports:
    - port: 8786
      targetPort: comm
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: daskmux-scheduler
spec:
  replicas: 1
  strategy:
    type: Recreate  # Two schedulers behind one service would split the cluster.
  selector:
    matchLabels:
      app.kubernetes.io/name: daskmux-scheduler
  template:
    metadata:
      labels:
        app.kubernetes.io/name: daskmux-scheduler
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        fsGroup: 1000
      volumes:
        - name: connection
          secret:
            secretName: daskmux-connection
            defaultMode: 288  # 0440: daskmux refuses a key that everyone can read
      containers:
        - name: scheduler
          image: registry.example.org/daskmux:0.2.0
          args: [serve, /connection/cluster.json, --reuse, --workers, "0",
                 --host, 0.0.0.0, --port, "8786"]
          ports:
            - name: comm
              containerPort: 8786
          readinessProbe:
            tcpSocket:
              port: comm
          volumeMounts:
            - name: connection
              mountPath: /connection
              readOnly: true
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: daskmux-worker
spec:
  replicas: 4
  selector:
    matchLabels:
      app.kubernetes.io/name: daskmux-worker
  template:
    metadata:
      labels:
        app.kubernetes.io/name: daskmux-worker
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        fsGroup: 1000
      volumes:
        - name: connection
          secret:
            secretName: daskmux-connection
            defaultMode: 288
      containers:
        - name: worker
          image: registry.example.org/daskmux:0.2.0
          args: [worker, /connection/cluster.json]
          envFrom:
            - secretRef:
                name: daskmux-s3
                optional: true
          resources:
            limits:
              cpu: "4"
              memory: 8Gi
          volumeMounts:
            - name: connection
              mountPath: /connection
              readOnly: true
