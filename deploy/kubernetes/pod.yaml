# What the three deployments share.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: every
spec:
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 40
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: windvane
          ports:
            - {name: http, containerPort: 8750}
          env:
            - {name: WINDVANE_HTTP__ADDRESS, value: "0.0.0.0:8750"}
            - name: WINDVANE_HTTP__TOKEN
              valueFrom: {secretKeyRef: {name: windvane, key: http-token}}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          # An outage makes a running pod unready, and does not restart it. A worker that starts
          # during one does not listen, so the startup probe restarts it after five minutes.
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /livez, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          startupProbe:
            httpGet: {path: /livez, port: http}
            timeoutSeconds: 5
            failureThreshold: 30
          volumeMounts:
            - {name: settings, mountPath: /data, readOnly: true}
            - {name: kernels, mountPath: /var/cache/windvane}
            - {name: scratch, mountPath: /tmp}
      volumes:
        - {name: settings, configMap: {name: windvane}}
        - {name: kernels, emptyDir: {}}
        - {name: scratch, emptyDir: {}}
