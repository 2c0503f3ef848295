name: vkrmv
description: Gate a command on its use of GPU memory, and publish the summary, JUnit and captures

inputs:
  run:
    description: The command, as a bash script. All its Vulkan processes are captured
    required: true
  budget:
    description: The budget file, relative to the working directory
    required: true
  working-directory:
    description: Where the command runs
    default: .
  artifact:
    description: The name of the artifact, which must differ for each job. Empty uploads nothing
    default: gpu-memory
  install-packages:
    description: Whether to install what the build needs, lavapipe and Xvfb, with apt
    default: 'true'

outputs:
  folder:
    description: The folder with captures/, junit.xml and summary.md
    value: ${{ steps.install.outputs.folder }}
  junit:
    description: The JUnit file
    value: ${{ steps.install.outputs.junit }}

# Inputs reach the script through the environment, so that no shell expands them on the way.
runs:
  using: composite
  steps:
    - name: Install vkrmv
      id: install
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action" install'
      env:
        INPUT_INSTALL_PACKAGES: ${{ inputs.install-packages }}
    - name: Run the command
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: '"$GITHUB_ACTION_PATH/scripts/action" gate'
      env:
        INPUT_RUN: ${{ inputs.run }}
        INPUT_BUDGET: ${{ inputs.budget }}
        RESULTS: ${{ steps.install.outputs.folder }}
    - name: Upload the captures
      if: always() && steps.install.outputs.folder != '' && inputs.artifact != ''
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.artifact }}
        path: ${{ steps.install.outputs.folder }}
