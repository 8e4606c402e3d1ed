# Audits the source `data` against the list SUMS in the claim `hashlane-sums`. Pods 0 to 3 each take a
# shard, and the last pod writes the report. The Job completes only if the audit passes.
apiVersion: batch/v1
kind: Job
metadata:
  name: hashlane-audit
spec:
  completionMode: Indexed
  # One more than SHARDS.
  completions: 5
  parallelism: 5
  # A pod that is run again goes on from its journal.
  backoffLimitPerIndex: 6
  # Without one of the shards there can be no verdict.
  maxFailedIndexes: 0
  podFailurePolicy:
    rules:
      - action: Ignore
        onPodConditions: [{type: DisruptionTarget, status: "True"}]
      # Findings in the report, or wrong usage. Another run would give the same.
      - action: FailIndex
        onExitCodes: {operator: In, values: [1, 2]}
  template:
    metadata:
      # Not the servers' name, by which the Services choose their pods.
      labels: {app.kubernetes.io/name: hashlane-audit}
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: audit
          # The image that ../kubernetes/kustomization.yaml names.
          image: registry.example/hashlane:0.3.0
          workingDir: /sums
          env:
            - {name: SHARDS, value: "4"}
            # The folder of the journals. Each Job has a new one, and so is a new audit.
            - name: RUN
              valueFrom:
                fieldRef: {fieldPath: "metadata.labels['batch.kubernetes.io/controller-uid']"}
          command: [sh, -c]
          args:
            - |
              mkdir -p $RUN || exit 3
              if [ $JOB_COMPLETION_INDEX -lt $SHARDS ]; then
                HASHLANE_TOKEN=`grep -m 1 '^[[:space:]]*[^#[:space:]]' /etc/hashlane/tokens`
                export HASHLANE_TOKEN
                hashlane sum --server https://hashlane:50051 --tls-ca /etc/hashlane-ca/ca.crt \
                  --source data -c SUMS --audit . --quiet \
                  --shard $JOB_COMPLETION_INDEX/$SHARDS --journal $RUN/$JOB_COMPLETION_INDEX.journal
                code=$?
                # A shard that has findings, or had finished before, has done its work.
                case $code in 1 | 4) exit 0 ;; *) exit $code ;; esac
              fi
              # It gives 3 until every shard has finished.
              while true; do
                hashlane report $RUN/*.journal --html $RUN/report.html --csv $RUN/report.csv
                code=$?
                [ $code = 3 ] || exit $code
                sleep 60
              done
          # The servers read and hash, so this pod only sorts and compares.
          resources:
            requests: {cpu: 250m, memory: 256Mi}
            limits: {memory: 1Gi}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tokens, mountPath: /etc/hashlane, readOnly: true}
            - {name: ca, mountPath: /etc/hashlane-ca, readOnly: true}
            - {name: sums, mountPath: /sums}
            - {name: sorting, mountPath: /tmp}
      volumes:
        - name: tokens
          secret: {secretName: hashlane-tokens, defaultMode: 0440}
        - name: ca
          configMap: {name: hashlane-ca}
        - name: sums
          persistentVolumeClaim: {claimName: hashlane-sums}
        - name: sorting
          emptyDir: {}
