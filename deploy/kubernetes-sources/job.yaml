# Hashes the source `data` in 4 shards, into the claim `hashlane-sums`.
apiVersion: batch/v1
kind: Job
metadata:
  name: hashlane-sum
spec:
  completionMode: Indexed
  # Change these together with the count after --shard.
  completions: 4
  parallelism: 4
  # A shard that fails does not stop the others.
  backoffLimitPerIndex: 2
  template:
    metadata:
      # Not the servers' name, by which the Services choose their pods.
      labels: {app.kubernetes.io/name: hashlane-sum}
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: sum
          # The image that ../kubernetes/kustomization.yaml names.
          image: registry.example/hashlane:0.2.0
          workingDir: /sums
          # The list goes to a file, because a pod's log is rotated and has the errors mixed in.
          command: [sh, -ec]
          args:
            - |
              HASHLANE_TOKEN=`grep -m 1 '^[[:space:]]*[^#[:space:]]' /etc/hashlane/tokens`
              export HASHLANE_TOKEN
              list=shard-$(JOB_COMPLETION_INDEX)
              rm -f $list.sums
              hashlane sum --server https://hashlane:50051 --tls-ca /etc/hashlane-ca/ca.crt \
                --source data -r --shard $(JOB_COMPLETION_INDEX)/4 > $list.partial
              mv $list.partial $list.sums
          # The servers read and hash, so this pod only prints.
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {memory: 128Mi}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tokens, mountPath: /etc/hashlane, readOnly: true}
            - {name: ca, mountPath: /etc/hashlane-ca, readOnly: true}
            - {name: sums, mountPath: /sums}
      volumes:
        - name: tokens
          secret: {secretName: hashlane-tokens, defaultMode: 0440}
        - name: ca
          configMap: {name: hashlane-ca}
        - name: sums
          persistentVolumeClaim: {claimName: hashlane-sums}
