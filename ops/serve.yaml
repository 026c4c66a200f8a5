# The server on a running cluster: `serve deploy ops/serve.yaml`.
# Start Ray on the head with DOCMT_API_KEY in its environment. Keys never go into this file, since
# Ray's dashboard shows all of it.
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
      jobs: /data/jobs  # on a persistent disk of the head, for one server at a time
      min_replicas: 1
      replicas: 4
    deployments:
      # Asks for a GPU even before a GPU node is up, so that an autoscaler starts one.
      - name: Translator
        ray_actor_options: {num_gpus: 1, num_cpus: 0}
