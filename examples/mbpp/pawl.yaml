tasks: ./mbpp-60.jsonl
harness: ./harness
protocol: paper
# The grammar below can only propose.
selfEvolution: false
rounds: 2
concurrency: 4
sandbox: bubblewrap

executor:
  model: openai-compatible/SmolLM2-360M-Instruct
  baseUrl: http://127.0.0.1:8080/v1
  toolCalls: text
  temperature: 0.2
  maxOutputTokens: 256
  maxTurns: 2

optimizer:
  model: openai-compatible/SmolLM2-360M-Instruct
  baseUrl: http://127.0.0.1:8080/v1
  toolCalls: text
  temperature: 0.8
  maxOutputTokens: 256
  maxTurns: 3
  # A model of this size makes no valid tool call unaided. llama.cpp's grammar fixes the shape of
  # its reply: write one note, verify it on one task, and propose it. The model picks the words.
  extraBody:
    grammar: |
      root ::= write verify propose
      write ::= "```write_file\n{\"path\": \"notes.md\", \"content\": \"When you write a Python function, " words ".\"}\n```\n"
      verify ::= "```verify\n{\"tasks\": [\"MbppEval/" [0-9]{1,3} "\"]}\n```\n"
      propose ::= "```propose\n{\"summary\": \"Adds a note on " words ".\"}\n```"
      words ::= [a-zA-Z0-9 ,'()_-]{20,200}
