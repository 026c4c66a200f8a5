# A corpus on a cluster of its own. It needs KubeRay 1.5.1 or later. Replace BUCKET, and give this
# account a cloud role that may read and write it. Only the head touches the bucket.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: docmt-corpus
---
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: docmt-corpus
spec:
  entrypoint: >-
    docmt translate-corpus s3://BUCKET/corpus -o s3://BUCKET/runs/first
    --config /opt/docmt/examples/gpu.yaml
  # A retry resumes the run on a new cluster. KubeRay retries any exit status but 0: after 3 that
  # redoes the failed segments, but after 2, bad input, it is in vain. So the limit is low.
  backoffLimit: 2
  shutdownAfterJobFinishes: true
  rayClusterSpec:
    rayVersion: 2.61.0
    authOptions:
      mode: token
    headGroupSpec:
      rayStartParams: {}
      template:
        spec:
          serviceAccountName: docmt-corpus
          securityContext:
            runAsNonRoot: true
          containers:
            - name: head
              image: docmt:latest
              env:
                # The driver hands it to the replicas.
                - name: HF_TOKEN
                  valueFrom:
                    secretKeyRef: {name: docmt, key: HF_TOKEN, optional: true}
              resources:
                limits: {cpu: 4, memory: 16Gi}
    workerGroupSpecs:
      # A run sizes its pool from the nodes that are up when it starts, so the group is fixed.
      - groupName: gpu
        replicas: 4
        minReplicas: 4
        maxReplicas: 4
        rayStartParams: {}
        template:
          spec:
            securityContext:
              runAsNonRoot: true
            tolerations:
              - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
            containers:
              - name: worker
                image: docmt:latest
                resources:
                  limits: {cpu: 6, memory: 48Gi, nvidia.com/gpu: 1}
