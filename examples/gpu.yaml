# A chat model on vLLM, one replica on each GPU. Languages come from the rows, or from --from and --to.
engine: vllm
model: utter-project/EuroLLM-9B-Instruct-2512
strategy: auto
instructions: Address the reader formally.
engine_args:
  gpu_memory_utilization: 0.92
