# A nightly sweep in one GPU pod, on an embedded Ray. Put grid.yaml and its test sets on the volume.
# The Job fails on a drop or an unfinished sweep (exit status 1), a bad grid (2) or a failed cell (3).
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: docmt-sweeps
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 200Gi}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: docmt-sweep
spec:
  schedule: "0 2 * * *"
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  failedJobsHistoryLimit: 7
  jobTemplate:
    spec:
      activeDeadlineSeconds: 79200  # a sweep that hangs must not block the next night's
      # After a drop, a retry would compare a new sweep with the dropped scores, and pass.
      backoffLimit: 0
      # An evicted pod is replaced, though, and the new one finishes its sweep.
      podFailurePolicy:
        rules:
          - action: Ignore
            onPodConditions:
              - {type: DisruptionTarget, status: "True"}
      template:
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          securityContext:
            runAsNonRoot: true
            fsGroup: 1000  # lets the image's user write to the volume
            fsGroupChangePolicy: OnRootMismatch
          tolerations:
            - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
          containers:
            - name: sweep
              image: docmt:latest
              command: [docmt, sweep, /data/grid.yaml, -o, /data/sweeps, --fresh]
              env:
                # Keeps the models, and COMET's environment, from one night to the next.
                - {name: HF_HOME, value: /data/huggingface}
                - name: HF_TOKEN
                  valueFrom:
                    secretKeyRef: {name: docmt, key: HF_TOKEN, optional: true}
              resources:
                limits: {cpu: 6, memory: 48Gi, nvidia.com/gpu: 1}
              volumeMounts:
                - {name: data, mountPath: /data}
                - {name: shm, mountPath: /dev/shm}
          volumes:
            - name: data
              persistentVolumeClaim: {claimName: docmt-sweeps}
            # Ray's object store takes 30% of the memory, and a pod's own /dev/shm has 64 MB.
            - name: shm
              emptyDir: {medium: Memory, sizeLimit: 16Gi}
