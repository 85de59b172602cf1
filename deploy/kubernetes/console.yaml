apiVersion: apps/v1
kind: Deployment
metadata:
  name: console
spec:
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/component: console}
  template:
    metadata:
      labels: {app.kubernetes.io/component: console}
    spec:
      containers:
        - name: windvane
          image: windvane
          args: [serve]
          env:
            - name: WINDVANE_DB
              valueFrom: {secretKeyRef: {name: windvane, key: db}}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 1Gi}
---
# For Prometheus, which must find an unready pod too.
apiVersion: v1
kind: Service
metadata:
  name: console-pods
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/component: console}
  ports:
    - {name: http, port: 8750}
---
apiVersion: v1
kind: Service
metadata:
  name: console
spec:
  selector: {app.kubernetes.io/component: console}
  ports:
    - {name: http, port: 8750}
