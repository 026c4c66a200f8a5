# The server, at docmt-serve-svc:8000. It needs KubeRay 1.5.1 or later, and a Secret named docmt
# with DOCMT_API_KEY and, for gated models, HF_TOKEN.
# `kubectl delete -f` would delete the jobs' volume too: use `kubectl delete rayservice docmt`.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: docmt-data
spec:
  accessModes: [ReadWriteOncePod]  # only one server may use a jobs folder
  resources:
    requests: {storage: 100Gi}
---
apiVersion: ray.io/v1
kind: RayService
metadata:
  name: docmt
spec:
  # A second cluster could not share the folder. So a change to rayClusterConfig, such as a new
  # image, takes effect only when the RayService is deleted and applied again.
  upgradeStrategy:
    type: None
  # The same as ops/serve.yaml.
  serveConfigV2: |
    http_options:
      host: 0.0.0.0
      port: 8000
    applications:
      - name: docmt
        route_prefix: /
        import_path: docmt.web.ingress:application
        args:
          engine: vllm
          model: utter-project/EuroLLM-9B-Instruct-2512
          jobs: /data/jobs
          min_replicas: 1
          replicas: 4
        deployments:
          - name: Translator
            ray_actor_options: {num_gpus: 1, num_cpus: 0}
  rayClusterConfig:
    rayVersion: 2.61.0
    authOptions:
      mode: token
    enableInTreeAutoscaling: true
    autoscalerOptions:
      idleTimeoutSeconds: 600  # a new worker takes minutes to fetch and load the model
    headGroupSpec:
      rayStartParams: {}
      template:
        spec:
          securityContext:
            runAsNonRoot: true
            fsGroup: 1000  # lets the image's user write to the volume
            fsGroupChangePolicy: OnRootMismatch
          containers:
            - name: head
              image: docmt:latest
              env:
                - name: DOCMT_API_KEY
                  valueFrom:
                    secretKeyRef: {name: docmt, key: DOCMT_API_KEY}
                - &hf-token
                  name: HF_TOKEN
                  valueFrom:
                    secretKeyRef: {name: docmt, key: HF_TOKEN, optional: true}
              # KubeRay makes its Services from these names.
              ports:
                - {name: gcs-server, containerPort: 6379}
                - {name: dashboard, containerPort: 8265}
                - {name: serve, containerPort: 8000}
              resources:
                limits: {cpu: 4, memory: 16Gi}
              volumeMounts:
                - {name: data, mountPath: /data}
          volumes:
            - name: data
              persistentVolumeClaim: {claimName: docmt-data}
    workerGroupSpecs:
      - groupName: gpu
        replicas: 1
        minReplicas: 0
        maxReplicas: 4  # a pod for each of the application's replicas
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
                env: [*hf-token]
                resources:
                  limits: {cpu: 6, memory: 48Gi, nvidia.com/gpu: 1}
