# A cluster for batch runs on AWS: `ray up ops/cluster.yaml`. Replace the image and AMI_ID first.
cluster_name: docmt
max_workers: 4

# `ray up` sends every node this machine's token, and makes one if there is none.
auth_mode: token

provider:
  type: aws
  region: us-west-2
  cache_stopped_nodes: false  # else `ray down` leaves disks that are billed

auth:
  ssh_user: ubuntu

docker:
  image: docmt:latest
  container_name: docmt
  run_options: ["--ulimit nofile=65536:65536"]
  worker_run_options: ["--gpus all"]

# AMI_ID is an Ubuntu image with Docker, NVIDIA's container toolkit and a driver for CUDA 13 (580 or
# later). Ray's default image is too old.
head_node_type: head
available_node_types:
  head:
    resources: {}
    node_config:
      InstanceType: m6i.2xlarge
      ImageId: AMI_ID
      BlockDeviceMappings: &disk
        - DeviceName: /dev/sda1
          Ebs: {VolumeSize: 200, VolumeType: gp3, Encrypted: true}
  gpu:
    # A run sizes its pool from the nodes that are up when it starts, so the group is fixed.
    min_workers: 4
    max_workers: 4
    resources: {}
    node_config:
      InstanceType: g6e.2xlarge  # 48 GB of GPU memory: a 9B model, and room for its KV cache
      ImageId: AMI_ID
      BlockDeviceMappings: *disk

# The image has everything. Left out, these would run Ray's default installation.
setup_commands: []
head_setup_commands: []

# The dashboard takes jobs, so it is reached only through the tunnel of `ray dashboard`.
head_start_ray_commands:
  - ray stop
  - ray start --head --port=6379 --dashboard-host=127.0.0.1 --autoscaling-config=~/ray_bootstrap_config.yaml
worker_start_ray_commands:
  - ray stop
  - ray start --address=$RAY_HEAD_IP:6379
