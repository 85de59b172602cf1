apiVersion: apps/v1
kind: Deployment
metadata:
  name: enrich
spec:
  replicas: 2 # up to the input's partitions
  selector:
    matchLabels: {app.kubernetes.io/component: enrich}
  template:
    metadata:
      labels: {app.kubernetes.io/component: enrich}
    spec:
      containers:
        - name: windvane
          image: windvane
          args: [worker, --role, enrich]
          env:
            - {name: WINDVANE_THREADS, value: "1"}
            - name: WINDVANE_AUTHOR_KEY
              valueFrom: {secretKeyRef: {name: windvane, key: author-key}}
            - name: WINDVANE_KAFKA__USERNAME
              valueFrom: {secretKeyRef: {name: windvane, key: kafka-username, optional: true}}
            - name: WINDVANE_KAFKA__PASSWORD
              valueFrom: {secretKeyRef: {name: windvane, key: kafka-password, optional: true}}
          resources:
            requests: {cpu: "1", memory: 512Mi}
            limits: {memory: 2Gi}
---
# For Prometheus, which must find an unready pod too.
apiVersion: v1
kind: Service
metadata:
  name: enrich-pods
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/component: enrich}
  ports:
    - {name: http, port: 8750}
