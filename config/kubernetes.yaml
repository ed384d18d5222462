# Two replicas of an app, each with maskwire as its sidecar, on one Redis. Needs Kubernetes 1.29 or later.
# docs/operating.md says how to make the secret and the image.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: app
spec:
  replicas: 2
  selector:
    matchLabels: {app: app}
  template:
    metadata:
      labels: {app: app}
    spec:
      # Streams under way may finish.
      terminationGracePeriodSeconds: 120
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        # Put your own image here. This one sends a message every minute.
        - name: app
          image: curlimages/curl:8.11.1
          command: [sh, -c]
          args:
            - >-
              while curl -s "$OPENAI_BASE_URL/chat/completions" --json
              '{"model": "echo", "messages": [{"role": "user", "content": "Write to lea@example.com"}]}';
              do echo; sleep 60; done
          env:
            - {name: OPENAI_BASE_URL, value: "http://127.0.0.1:8484/v1"}
            - {name: ANTHROPIC_BASE_URL, value: "http://127.0.0.1:8484"}
      initContainers:
        - name: maskwire
          image: registry.example.com/maskwire:latest
          # This makes it a sidecar: it starts before the app, and stops after it.
          restartPolicy: Always
          env:
            - {name: MASKWIRE_UPSTREAM, value: echo}
            - {name: MASKWIRE_LOG_FORMAT, value: json}
            - {name: MASKWIRE_SECRETS_DIR, value: /run/secrets/maskwire}
          ports:
            - {name: maskwire, containerPort: 8484}
          startupProbe:
            httpGet: {path: /healthz, port: 8484}
            periodSeconds: 1
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: 8484}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: 8484}
            periodSeconds: 5
            timeoutSeconds: 4
          resources:
            # The limit leaves room for the processes that read pictures and documents.
            requests: {cpu: 250m, memory: 256Mi}
            limits: {cpu: "2", memory: 2Gi}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: secrets, mountPath: /run/secrets/maskwire, readOnly: true}
            - {name: state, mountPath: /data}
            - {name: scratch, mountPath: /tmp}
      volumes:
        - name: secrets
          secret: {secretName: maskwire, defaultMode: 288}  # 0440
        - name: state
          emptyDir: {medium: Memory, sizeLimit: 64Mi}
        - name: scratch
          emptyDir: {medium: Memory, sizeLimit: 16Mi}
---
# The probes need maskwire to listen on the pod's address. This keeps other pods away from it.
# Add rules for your app's own ports, and for whatever scrapes /metrics.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: app
spec:
  podSelector:
    matchLabels: {app: app}
  policyTypes: [Ingress]
