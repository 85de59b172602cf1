apiVersion: apps/v1
kind: Deployment
metadata:
  name: track
spec:
  replicas: 2 # a watch has one owner, and the other takes over
  selector:
    matchLabels: {app.kubernetes.io/component: track}
  template:
    metadata:
      labels: {app.kubernetes.io/component: track}
    spec:
      containers:
        - name: windvane
          image: windvane
          args: [worker, --role, track]
          env:
            - {name: WINDVANE_HTTP__STORE_METRICS, value: "false"} # the console gives them
            - name: WINDVANE_DB
              valueFrom: {secretKeyRef: {name: windvane, key: db}}
            - name: WINDVANE_AUTHOR_KEY
              valueFrom: {secretKeyRef: {name: windvane, key: author-key}}
            - name: WINDVANE_KAFKA__USERNAME
              valueFrom: {secretKeyRef: {name: windvane, key: kafka-username, optional: true}}
            - name: WINDVANE_KAFKA__PASSWORD
              valueFrom: {secretKeyRef: {name: windvane, key: kafka-password, optional: true}}
          envFrom:
            - secretRef: {name: windvane-channels, optional: true}
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 4Gi}
---
# For Prometheus, which must find an unready pod too.
apiVersion: v1
kind: Service
metadata:
  name: track-pods
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/component: track}
  ports:
    - {name: http, port: 8750}
