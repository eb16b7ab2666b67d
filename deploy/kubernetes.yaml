# This manifest has not been run: the project's tests have no cluster.
# Push the image of deploy/Dockerfile to your registry and name it below, then:
#
#   kubectl create secret generic eigentrack --from-file=token --from-file=cert.pem --from-file=key.pem
#   kubectl apply -f deploy/kubernetes.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: eigentrack
spec:
  replicas: 2
  selector:
    matchLabels: {app: eigentrack}
  template:
    metadata:
      labels: {app: eigentrack}
    spec:
      terminationGracePeriodSeconds: 20 # above --grace
      # Otherwise the Service below would set EIGENTRACK_* variables in the pods.
      enableServiceLinks: false
      securityContext: {runAsNonRoot: true, fsGroup: 65532}
      containers:
        - name: eigentrack
          image: eigentrack
          args:
            - serve
            - --token-file=/secret/token
            - --tls-cert=/secret/cert.pem
            - --tls-key=/secret/key.pem
            - --max-memory=1536MiB
            - --log-format=json
          ports:
            - containerPort: 7447
          readinessProbe:
            httpGet: {path: /healthz, port: 7447, scheme: HTTPS}
            periodSeconds: 2
          resources:
            limits: {cpu: "2", memory: 2Gi}
          securityContext: {readOnlyRootFilesystem: true, allowPrivilegeEscalation: false}
          volumeMounts:
            - {name: secret, mountPath: /secret, readOnly: true}
            # For models that all replicas share and keep, mount a ReadWriteMany claim here instead.
            - {name: state, mountPath: /state}
      volumes:
        - name: secret
          secret: {secretName: eigentrack}
        - name: state
          emptyDir: {}
---
apiVersion: v1
kind: Service
metadata:
  name: eigentrack
spec:
  selector: {app: eigentrack}
  ports:
    - port: 7447
