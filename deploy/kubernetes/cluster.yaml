apiVersion: kubernetes.dask.org/v1
kind: DaskCluster
metadata:
  name: daskmux
spec:
  scheduler:
    spec:
      automountServiceAccountToken: false
      securityContext: &user
        runAsNonRoot: true
        runAsUser: 1000
        fsGroup: 1000
      volumes: &volumes
        - name: connection
          secret:
            secretName: daskmux-connection
            defaultMode: 288  # 0440: daskmux refuses a key that everyone can read
      containers:
        - name: scheduler
          image: &image registry.example.org/daskmux:0.1.0
          args: [serve, /connection/cluster.json, --reuse, --workers, "0",
                 --host, 0.0.0.0, --port, "8786"]
          ports:
            - name: tcp-comm
              containerPort: 8786
              protocol: TCP
          readinessProbe:
            tcpSocket:
              port: tcp-comm
          volumeMounts: &mounts
            - name: connection
              mountPath: /connection
              readOnly: true
    service:
      type: ClusterIP
      selector:
        dask.org/cluster-name: daskmux
        dask.org/component: scheduler
      ports:
        - name: tcp-comm
          port: 8786
          protocol: TCP
          targetPort: tcp-comm
  worker:
    replicas: 4
    spec:
      automountServiceAccountToken: false
      securityContext: *user
      volumes: *volumes
      containers:
        - name: worker
          image: *image
          args: [worker, /connection/cluster.json]
          envFrom:
            - secretRef:
                name: daskmux-s3
                optional: true
          resources:
            limits:
              cpu: "4"
              memory: 8Gi
          volumeMounts: *mounts
