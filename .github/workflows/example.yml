# An example of the action, started by hand. Another project names vkrmv's folder after `uses`.
name: Example
on: workflow_dispatch
permissions:
  contents: read
jobs:
  gpu-memory:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Prepare a program and its budget
        run: |
          sudo apt-get update
          sudo apt-get install -y vulkan-tools
          printf 'peak = 16 MiB\nleaked = 0\n' >gpu-budget.ini
      - uses: ./
        id: gate
        with:
          run: vkcube --c 50
          budget: gpu-budget.ini
      - name: Show the JUnit file
        if: always()
        run: cat "$JUNIT"
        env:
          JUNIT: ${{ steps.gate.outputs.junit }}
