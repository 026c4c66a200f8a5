"""What vLLM's CPU build needs to run on a small machine."""

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
ENVIRONMENT = {
    "VLLM_CPU_KVCACHE_SPACE": "1",
    "TORCH_COMPILE_DISABLE": "1",
    "OMP_NUM_THREADS": "1",
    "VLLM_ENABLE_V1_MULTIPROCESSING": "0",  # else a second process spins on the other core
}
ARGUMENTS = {"dtype": "bfloat16", "enforce_eager": True, "block_size": 32}
