tasks: ./rows.parquet
split: { by: date, unit: tasks, train: 110, validation: 50, test: 110 }

protocol: paper
rounds: 6
candidates: 3
concurrency: 24
seed: 42

sandbox: docker

executor:
  model: openai-compatible/qwen3-coder
  baseUrl: http://127.0.0.1:8000/v1

optimizer:
  model: openai-compatible/qwen3-coder
  baseUrl: http://127.0.0.1:8000/v1
